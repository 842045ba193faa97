'use strict';

const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const os = require('node:os');
const koffi = require('koffi');

/** Builds and loads a C file of this folder, for good. */
function loadC(name) {
  const folder = fs.mkdtempSync(`${os.tmpdir()}/cudajs-${name}-`);
  const flags = ['-shared', '-fPIC', '-Wl,-z,nodelete', '-D_GNU_SOURCE'];
  execFileSync('cc', [...flags, `${__dirname}/${name}.c`, '-o', `${folder}/${name}.so`]);
  const library = koffi.load(`${folder}/${name}.so`);
  fs.rmSync(folder, { recursive: true });
  return library;
}

module.exports = { loadC };
