'use strict';

// Generates the C and the typings of each description, at build time: emit.js FOLDER_FOR_C

const fs = require('node:fs');
const path = require('node:path');
const { emitHeader, emitThunks } = require('./emit-c');
const { emitTypings } = require('./emit-typings');

const ROOT = path.join(__dirname, '../..');
const [folder] = process.argv.slice(2);

fs.mkdirSync(`${ROOT}/build/types`, { recursive: true });
for (const library of ['driver', 'nvrtc', 'runtime']) {
  const description = JSON.parse(fs.readFileSync(`${ROOT}/src/api/${library}.json`, 'utf8'));
  fs.writeFileSync(`${folder}/${library}_api.h`, emitHeader(description, library));
  fs.writeFileSync(`${folder}/${library}_thunks.c`, emitThunks(description, library));
  fs.writeFileSync(`${ROOT}/build/types/${library}.d.ts`, emitTypings(description));
}
