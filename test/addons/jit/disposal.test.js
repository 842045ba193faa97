'use strict';

const assert = require('node:assert/strict');
const { Float32Buffer } = require('cudajs');
const { kernel, nest } = require('cudajs/jit');
const { assertValues, collect } = require('../../support');

const [COUNT, ROUNDS] = [1000, 4];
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
      // The engine's optimized code swells the heap in some round or other. A leak does in all.
      const heaps = [];
      for (let round = 0; round < ROUNDS; round++) heaps.push(await heapAfterRound());
      const growths = heaps.slice(1).map((heap, i) => (heap - heaps[i]) / COUNT);
      assertValues(a, [ROUNDS * COUNT]);
      assert.ok(Math.min(...growths) < MOST_BYTES_EACH, `${growths} bytes each`);
    });
  }
});
