'use strict';

// Inputs that compare.py makes too, so that results can be compared without moving them.

const { scope } = require('cudajs');
const ops = require('cudajs/ops');

/** @import { DType } from 'cudajs' */

const LOW_BITS = 2 ** 32 - 1;
/** As in compare.py. */
const SAMPLES = 499;

/**
 * Values from -scale up to scale, each a hash of its position.
 * @type {(shape: number[], seed: number, type?: DType, scale?: number) => ops.Tensor}
 */
const pattern = (shape, seed, type = 'float32', scale = 1) =>
  scope(() => {
    /** @type {ops.Tensor} */
    let hash = ops.add(ops.arange(shape.reduce((a, b) => a * b, 1)), seed * 1_000_003);
    for (const factor of [0x2c1b3c6d, 0x297a2d39]) {
      hash = ops.bitwiseAnd(ops.multiply(hash, factor), LOW_BITS);
      hash = ops.bitwiseXor(hash, ops.shiftRight(hash, 15));
    }
    const unit = ops.subtract(ops.divide(ops.cast(ops.shiftRight(hash, 8), 'float32'), 2 ** 23), 1);
    return ops.cast(ops.multiply(unit, scale).reshape(shape), type);
  });

/**
 * Some of a result's values, spread over all of it.
 * @param {ops.Tensor} result
 */
function samplesOf(result) {
  const step = Math.ceil(result.length / SAMPLES);
  return Array.from(result.reshape([-1]).slice([0, null, step]).toArray(), Number);
}

module.exports = { pattern, samplesOf };
