'use strict';

const assert = require('node:assert/strict');
const cuda = require('cudajs');
const ops = require('cudajs/ops');
const { assertValues } = require('../../support');
const r = require('./reference');
const { read, tensor } = require('./support');

const floats = (values, shape) => tensor('float64', values, shape);

describe('an operator, as in NumPy,', () => {
  it('takes empty tensors', () => {
    const empty = floats([], [2, 0]);
    assertValues(ops.sum(empty, { axis: 1 }), [0, 0]);
    assertValues(ops.mean(empty), [NaN]);
    assertValues(ops.concat([empty, floats([1, 2], [2, 1])], { axis: 1 }), [1, 2]);
    for (const result of [
      ops.add(empty, 1),
      ops.sort(empty),
      ops.cumsum(empty, { axis: 1 }),
      ops.softmax(empty),
    ]) {
      assert.deepEqual(read(result), read(empty));
    }
    assert.deepEqual(ops.max(empty, { axis: 0 }).shape, [0]);
    assert.throws(() => ops.max(empty), /no element to choose/);
  });

  it('passes NaN on, and sorts it last', () => {
    const x = floats([1, NaN, -Infinity, 0, -0, NaN, Infinity]);
    assertValues(ops.max(x), [NaN]);
    assertValues(ops.argmin(x), [1n]);
    assertValues(ops.relu(x.slice([0, 3])), [1, NaN, 0]);
    assertValues(ops.sort(x), [-Infinity, 0, -0, 1, Infinity, NaN, NaN]);
    assertValues(ops.argsort(x, { descending: true }), [1n, 5n, 6n, 0n, 3n, 4n, 2n]);
    assertValues(ops.round(floats([0.5, 1.5, -2.5])), [0, 2, -2]);
    assertValues(ops.softmax(floats([1000, -Infinity, 1000])), [0.5, 0, 0.5]);
  });

  it('has its rules for integers', () => {
    const [a, b] = [tensor('int8', [-7, 7, -128, 5, 3]), tensor('int8', [2, -2, -1, 0, 9])];
    assertValues(ops.floorDivide(a, b), [-4, -4, -128, 0, 0]);
    assertValues(ops.remainder(a, b), [1, -1, 0, 0, 3]);
    assertValues(ops.pow(a, 3), [-87, 87, 0, 125, 27]);
    assertValues(ops.shiftRight(a, b), [-2, 0, -1, 5, 0]);
    assertValues(ops.multiply(a, 0.5), [-3.5, 3.5, -64, 2.5, 1.5]);
    assertValues(ops.sum(tensor('uint8', [200, 200])), [400n]);
    assertValues(ops.add(tensor('uint64', [2n ** 63n]), 2n ** 63n - 1n), [2n ** 64n - 1n]);
    const wild = floats([-1.5, 2.5, 2 ** 32 + 3, -1e20, NaN]);
    assertValues(ops.cast(wild, cuda.Uint32Buffer), [...Uint32Array.from(wild.toArray())]);
    assertValues(ops.cast(wild, 'uint8clamped'), [0, 2, 255, 0, 0]);
  });

  it('reports an index or a label out of bounds at the next wait', () => {
    const [x, wrong] = [floats([1, 2, 3], [1, 3]), tensor('int64', [3])];
    const late = (message) => ({ name: 'RangeError', code: 'ERR_CUDAJS_KERNEL', message });
    assert.throws(() => ops.take(x, wrong, { axis: 1 }).toArray(), late(/Index 3 .* axis of 3/));
    assert.throws(
      () => ops.take(x, tensor('int64', [-2])).toArray(),
      late(/Index -2 .* axis of 1/),
    );
    assert.throws(() => ops.crossEntropy(x, wrong).toArray(), late(/label 3 is not one of 3/));
  });
});

describe('an operator with state', () => {
  it('moves batchNorm’s running statistics, which may be wider than x', () => {
    const [mean, variance] = [tensor('float32', [10]), tensor('float32', [1])];
    ops.batchNorm(tensor('float16', [1, 3], [2, 1]), {
      mean,
      variance,
      training: true,
      momentum: 0.25,
    });
    assert.deepEqual([...mean.toArray(), ...variance.toArray()], [8, 1.25]);
  });

  it('draws from Philox, by seed and position', () => {
    // The generator's published answer for a counter and a key of zeros.
    const known = [0x6627e8d5e169c58dn, 0xbc57ac4c9b00dbd8n].map(
      (bits) => Number(bits >> 11n) / 2 ** 53,
    );
    const draw = (length, seed) => [...ops.uniform([length], { seed, type: 'float64' }).toArray()];
    assert.deepEqual(draw(2, 0), known);
    assert.deepEqual(draw(1001, 7n).slice(0, 5), draw(5, 7));
    assert.notDeepEqual(draw(5, 2n ** 32n + 7n), draw(5, 7));
  });

  it('draws with the distribution that was asked for', () => {
    const moments = (x) =>
      r.statistics(read(x), [0]).map(({ values: [value] }) => Math.round(value * 10) / 10);
    const [shape, type] = [[40_000], 'float64'];
    assert.deepEqual(
      moments(ops.uniform(shape, { seed: 1, low: -1, high: 1, type })).map(Math.abs),
      [0, 0.3],
    );
    const bell = ops.normal(shape, { seed: 1, mean: 5, deviation: 0.5 ** 0.5, type });
    assert.deepEqual(moments(bell), [5, 0.5]);
    const within = bell.toArray().filter((value) => Math.abs(value - 5) < 0.5 ** 0.5).length;
    assert.ok(Math.abs(within / 40_000 - 0.6827) < 0.01);
    assert.equal(
      Math.max(...ops.uniform(shape, { seed: 1, type: 'bfloat16' }).toArray()),
      1 - 2 ** -8,
    );
  });
});
