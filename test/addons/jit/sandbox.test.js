'use strict';

// A test runner loads code into a realm of its own, and may replace the clock and the timers.

const assert = require('node:assert/strict');
const vm = require('node:vm');
const { Int32Buffer } = require('cudajs');
const { kernel, nest } = require('cudajs/jit');
const { assertValues, inChild } = require('../../support');

describe('cudajs/jit in a sandbox', () => {
  it('takes functions, constants, options and schedules from another realm', () => {
    const out = new Int32Buffer(4);
    const code = `
      const options = {
        constants: { taps: Int16Array.of(1, 2, 3, 4), more: { list: [10, 20, 30, 40] } },
        functions: { at: (i) => taps[i] + more.list[i] },
      };
      kernel((gpu, out) => { out[gpu.index] = at(gpu.index); }, options).launch({ threads: [4], block: [2] }, out);
      nest({ i: 4 }, ({ i }, out) => { out[i] += 100 * at(i); }, options).tile({ i: 2 }).bind({ ii: 'threadIdx.x' })(out);`;
    vm.runInNewContext(code, { kernel, nest, out });
    assertValues(out, [1111, 2222, 3333, 4444]);
  });

  it('compiles and tunes with stopped timers, a stopped clock and no structuredClone', async () => {
    const output = await inChild(async ({ cuda }) => {
      for (const name of ['setTimeout', 'setInterval', 'setImmediate', 'queueMicrotask']) {
        globalThis[name] = () => {};
      }
      Date.now = () => 0;
      Object.defineProperty(globalThis, 'performance', { value: { now: () => -1e9 } });
      delete globalThis.structuredClone;
      const { nest } = require('./lib/addons/jit');
      const out = new cuda.Int32Buffer(4);
      const plain = nest({ i: 4 }, '({ i }, out) => { out[i] = i * by; }', {
        constants: { by: 7 },
      });
      const best = await plain.tune(out, {
        grid: { size: [2] },
        schedule: (start, { size }) => start.split('i', size),
      });
      best(out);
      console.log(`${await out.toArrayAsync()} ${Object.keys(best.launchConfig(out))}`);
    });
    assert.equal(output, '0,7,14,21 grid,block\n');
  });
});
