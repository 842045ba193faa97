'use strict';

const fs = require('node:fs');
const { BFloat16Buffer, Float16Buffer, Float32Buffer } = require('cudajs');
const { Tensor } = require('cudajs/ops');

/** @type {Record<string, typeof Float32Buffer | typeof Float16Buffer | typeof BFloat16Buffer | undefined>} */
const CLASSES = { F32: Float32Buffer, F16: Float16Buffer, BF16: BFloat16Buffer };
const LENGTH_BYTES = 8;

/**
 * Puts a file's float tensors on the GPU. It holds a length, that much JSON, and then the data.
 * @param {string} file
 * @returns {Map<string, Tensor>}
 */
function readSafetensors(file) {
  const bytes = fs.readFileSync(file);
  try {
    const start = LENGTH_BYTES + Number(bytes.readBigUInt64LE(0));
    const tensors = new Map();
    for (const [name, entry] of Object.entries(
      JSON.parse(bytes.toString('utf8', LENGTH_BYTES, start)),
    )) {
      const Class = CLASSES[entry.dtype];
      if (!Class) continue;
      const [begin, end] = entry.data_offsets;
      // A copy, which is aligned.
      const { buffer } = new Uint8Array(bytes.subarray(start + begin, start + end));
      tensors.set(name, new Tensor(new Class(buffer), entry.shape));
    }
    return tensors;
  } catch (cause) {
    if (Object(cause).name === 'CUDAError') throw cause;
    throw new Error(`${file} is not a whole safetensors file`, { cause });
  }
}

module.exports = { readSafetensors };
