'use strict';

// An encoder like MiniLM and a decoder like Llama, in float16, as users would write them.

const { scope } = require('cudajs');
const ops = require('cudajs/ops');
const { pattern } = require('./inputs');

const { add, attention, copy, layerNorm, linear, multiply, rmsNorm, sigmoid } = ops;

/** @typedef {ops.Tensor} Tensor */

/** @type {(outputs: number, inputs: number, seed: number) => Tensor} */
const matrix = (outputs, inputs, seed) =>
  pattern([outputs, inputs], seed, 'float16', inputs ** -0.5);
/** @type {(length: number, seed: number) => Tensor} */
const vector = (length, seed) => pattern([length], seed, 'float16');

function makeEncoder({ layers = 6, width = 384, heads = 12 } = {}) {
  const weights = Array.from({ length: layers }, (_, layer) => {
    const seed = 20 * layer + 100;
    const sides = [
      [3 * width, width],
      [width, width],
      [4 * width, width],
      [width, 4 * width],
    ];
    return {
      dense: sides.map(([outputs, inputs], i) => ({
        weight: matrix(outputs, inputs, seed + i),
        bias: vector(outputs, seed + 4 + i),
      })),
      norms: [8, 10].map((i) => ({
        weight: vector(width, seed + i),
        bias: vector(width, seed + i + 1),
      })),
    };
  });

  /** @type {(x: Tensor, layer: (typeof weights)[number]) => Tensor} */
  function block(x, { dense: [inward, outward, up, down], norms }) {
    const [batch, length] = x.shape;
    const all = linear(x, inward.weight, { bias: inward.bias })
      .reshape([batch, length, 3, heads, -1])
      .transpose([2, 0, 3, 1, 4]);
    const mixed = copy(attention(all.slice(0), all.slice(1), all.slice(2)).transpose([0, 2, 1, 3]));
    x = layerNorm(
      add(x, linear(mixed.reshape(x.shape), outward.weight, { bias: outward.bias })),
      norms[0],
    );
    const wide = linear(x, up.weight, { bias: up.bias, activation: 'gelu' });
    return layerNorm(add(x, linear(wide, down.weight, { bias: down.bias })), norms[1]);
  }

  /** @param {Tensor} x [batch, length, width] */
  return (x) => scope(() => weights.reduce(block, x));
}

/**
 * The cache grows with each step, so attention meets a new shape each time. The parts around it keep
 * theirs, and so can be fused.
 * @param {<F extends (...args: any[]) => any>(fn: F) => F} wrap
 * @param {number} capacity of the cache
 */
function makeDecoder(
  wrap,
  capacity,
  { layers = 8, batch = 4, width = 1024, heads = 16, groups = 4 } = {},
) {
  const size = width / heads;
  const blocks = Array.from({ length: layers }, (_, layer) => {
    const seed = 20 * layer + 300;
    const sides = [
      [width + 2 * groups * size, width],
      [width, width],
      [6 * width, width],
      [width, 3 * width],
    ];
    const [inward, outward, up, down] = sides.map(([outputs, inputs], i) =>
      matrix(outputs, inputs, seed + i),
    );
    const norms = [4, 5].map((i) => ({ weight: vector(width, seed + i) }));
    return {
      cache: pattern([batch, 2 * groups, capacity, size], seed + 6, 'float16'),
      project: wrap((/** @type {Tensor} */ x, /** @type {Tensor} */ slot) => {
        const all = linear(rmsNorm(x, norms[0]), inward).reshape([batch, -1, 1, size]);
        copy(all.slice(null, [heads]), { out: slot });
        return all.slice(null, [0, heads]);
      }),
      finish: wrap((/** @type {Tensor} */ x, /** @type {Tensor} */ mixed) => {
        x = add(x, linear(mixed.reshape(x.shape), outward));
        const both = linear(rmsNorm(x, norms[1]), up).reshape([batch, 2, -1]);
        const gate = both.slice(null, 0);
        return add(x, linear(multiply(multiply(gate, sigmoid(gate)), both.slice(null, 1)), down));
      }),
    };
  });

  /** @type {(x: Tensor, position: number) => Tensor} */
  return (x, position) =>
    scope(() => {
      for (const { cache, project, finish } of blocks) {
        const q = project(x, cache.slice(null, null, [position, position + 1]));
        const seen = [0, position + 1];
        x = finish(
          x,
          attention(q, cache.slice(null, [0, groups], seen), cache.slice(null, [groups], seen)),
        );
      }
      return x;
    });
}

module.exports = { makeDecoder, makeEncoder };
