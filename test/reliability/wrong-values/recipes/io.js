'use strict';

const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { makeVector } = require('apache-arrow');
const { fromArrow, readNpy, readSafetensors, writeNpy, writeSafetensors } = require('cudajs/io');
const { VALUES } = require('../values');

const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'cudajs-test-'));
process.on('exit', () => fs.rmSync(folder, { recursive: true }));

const [tensor] = VALUES.tensor;

/** The path of a file that is written when it is first needed. */
function written(name, write) {
  const file = path.join(folder, name);
  return async () => (fs.existsSync(file) || (await write(file)), file);
}

// A string would name a file in the working folder. test/addons/io tries those that are no path.
const kinds = {
  npy: [written('x.npy', (file) => writeNpy(file, tensor())), '!string'],
  safetensors: [written('x.st', (file) => writeSafetensors(file, { k: tensor() })), '!string'],
  target: [path.join(folder, 'out'), '!string'],
  tensor: [tensor, 'tensor array'],
  tensors: [() => new Map([['k', tensor()]]), 'object'],
  names: [() => ['k'], 'empty'],
  metadata: [() => ({ k: 'v' }), 'object'],
  vector: [() => makeVector(Int32Array.of(1, 2)), ''],
};

const READ = { device: 'device?', signal: 'signal?' };

const recipes = {
  readNpy: ['npy', READ],
  readSafetensors: ['safetensors', { ...READ, names: 'names?' }],
  writeNpy: ['target', 'tensor', { signal: 'signal?' }],
  writeSafetensors: ['target', 'tensors', { metadata: 'metadata?', signal: 'signal?' }],
  fromArrow: ['vector', { device: 'device?' }],
  '*#dispose *#[nodejs.dispose]': [],
};

const instances = [
  async () => readNpy(await kinds.npy[0]()),
  async () => readSafetensors(await kinds.safetensors[0]()),
  () => fromArrow(kinds.vector[0]()),
];

module.exports = { instances, kinds, recipes };
