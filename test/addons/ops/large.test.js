'use strict';

const assert = require('node:assert/strict');
const cuda = require('cudajs');
const ops = require('cudajs/ops');
const { assertValues, itOnGpu, noise } = require('../../support');

describe('an operator on long rows', () => {
  itOnGpu('handles millions of elements, and more than 2^31', () => {
    const words = new Uint32Array(noise(2 ** 26).buffer);
    assert.deepEqual(ops.sort(new cuda.Uint32Buffer(words)).toArray(), words.sort());
    cuda.scope(() => {
      const ones = new ops.Tensor(new cuda.Uint8Buffer(2 ** 32 + 6).fill(1), [-1, 2]);
      ops.add(ones.slice(null, 1), 1, { out: ones.slice(null, 1) });
      assertValues(ops.sum(ones, { axis: 0 }), [2n ** 31n + 3n, 2n ** 32n + 6n]);
      ones.array[ones.length - 2] = 9;
      assertValues(ops.argmax(ops.add(ones, ones)), [2n ** 32n + 4n]);
      assertValues(ops.cumsum(ones.slice(null, 1)).slice(-1), [2n ** 32n + 6n]);
    });
  });
});
