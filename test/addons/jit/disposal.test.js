'use strict';

const assert = require('node:assert/strict');
const { Float32Buffer } = require('cudajs');
const { kernel, nest } = require('cudajs/jit');
const { assertValues, collect } = require('../../support');

const COUNT = 1000;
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
      const warm = await heapAfterRound();
      const each = ((await heapAfterRound()) - warm) / COUNT;
      assertValues(a, [2 * COUNT]);
      assert.ok(each < MOST_BYTES_EACH, `${each} bytes each`);
    });
  }
});
