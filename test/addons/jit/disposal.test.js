'use strict';

const assert = require('node:assert/strict');
const { Float32Buffer } = require('cudajs');
const { kernel, nest } = require('cudajs/jit');
const { assertValues, collect } = require('../../support');

const [COUNT, ROUNDS] = [1000, 3];
/** One that is kept for good takes several times this. */
const MOST_BYTES_EACH = 1000;

const MAKERS = {
  kernels: () => kernel((gpu, a, order) => void (a[order[gpu.index]] += 1)),
  nests: () => nest({ i: 1 }, ({ i }, a, order) => void (a[i] += 1 + order[order[i]])),
};

describe('making, calling and disposing', () => {
  for (const [name, make] of Object.entries(MAKERS)) {
    it(`${name} leaves the heap level`, async () => {
      const [a, order] = [new Float32Buffer(1), new Float32Buffer(1)];
      async function heapAfterRound() {
        for (let i = 0; i < COUNT; i++) {
          const made = make();
          made(a, order);
          made.dispose();
        }
        await a.toArrayAsync();
        await collect();
        return process.memoryUsage().heapUsed;
      }
      // The engine's optimized code can add a megabyte in any one round, so several share that.
      const warm = await heapAfterRound();
      let last;
      for (let round = 0; round < ROUNDS; round++) last = await heapAfterRound();
      const each = (last - warm) / (ROUNDS * COUNT);
      assertValues(a, [(1 + ROUNDS) * COUNT]);
      assert.ok(each < MOST_BYTES_EACH, `${each} bytes each`);
    });
  }
});
