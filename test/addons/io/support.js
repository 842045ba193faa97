'use strict';

const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const cuda = require('cudajs');
const { itIf, pythonRuns } = require('../../support');

const itWithPython = (modules) => itIf(pythonRuns(`import ${modules}`), `Python's ${modules}`);

/** Runs Python in a folder, and gives the JSON that it prints. */
const inPython = (folder, code) =>
  JSON.parse(
    execFileSync('python3', ['-c', `import json, numpy as np\n${code}`], {
      cwd: folder,
      encoding: 'utf8',
      maxBuffer: 2 ** 26,
    }) || 'null',
  );

/** The bytes of a contiguous tensor. */
function bytesOf({ array, isContiguous }) {
  assert.ok(isContiguous);
  const bytes = new cuda.Uint8Buffer(array.buffer, array.byteOffset, array.byteLength);
  return Buffer.from(bytes.toArray());
}

const summaryOf = (tensor) => ({
  dtype: tensor.dtype,
  shape: [...tensor.shape],
  hex: bytesOf(tensor).toString('hex'),
});

/** The same in Python, for the tensor that an array should become. */
const SUMMARY_IN_PYTHON = `
def summary(a):
    if a.dtype.kind == 'c':
        a = np.stack([a.real, a.imag], axis=-1)
    a = a.astype(np.uint8 if a.dtype == bool else a.dtype.newbyteorder('='))
    return {'dtype': a.dtype.name, 'shape': a.shape, 'hex': a.tobytes().hex()}
`;

/** A .npy file of version 2, with any text as its header. */
function npyFile(header, data = []) {
  const start = Buffer.from('\x93NUMPY\x02\0\0\0\0\0', 'latin1');
  start.writeUInt32LE(header.length, 8);
  return Buffer.concat([start, Buffer.from(header, 'latin1'), Buffer.from(data)]);
}

const npyHeader = (descr, shape, order = 'False') =>
  `{'descr': '${descr}', 'fortran_order': ${order}, 'shape': ${shape}, }\n`;

/** A safetensors file, whose header is given as an object, as text or as bytes. */
function safetensorsFile(header, data = []) {
  const json = Buffer.from(header.constructor === Object ? JSON.stringify(header) : header);
  const length = Buffer.alloc(8);
  length.writeUInt32LE(json.length);
  return Buffer.concat([length, json, Buffer.from(data)]);
}

const refusal = (message) => ({ code: 'ERR_CUDAJS_FILE', message });

module.exports = {
  SUMMARY_IN_PYTHON,
  bytesOf,
  inPython,
  itWithPython,
  npyFile,
  npyHeader,
  refusal,
  safetensorsFile,
  summaryOf,
};
