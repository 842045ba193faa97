'use strict';

const assert = require('node:assert/strict');
const fc = require('fast-check');
const { kernel } = require('cudajs/jit');
const { SEEDS } = require('./generators');
const { indexKernel, largeArguments, largeKernel } = require('./large-kernels');
const { assertAgrees, runOnCpu, upload } = require('./support');

describe('random JavaScript kernels with large operands', () => {
  SEEDS.forEach((seed, n) => {
    it(`give what the CPU gives, from seed ${seed}`, () => {
      const [threads, count] = [48, 16];
      const { fn, explain } = largeKernel(count, seed);
      assertAgrees(fn, largeArguments(threads, count, seed), {
        boundsCheck: n % 2 === 0,
        explain: (at) => explain(at, threads),
      });
    });

    it(`find the same indices out of bounds as the CPU, from seed ${seed}`, () => {
      const [rows, count] = [200, 40];
      const { fn, programs } = indexKernel(count, seed);
      // Products of these wrap to small numbers, and differences of such products cancel.
      const operand = fc.constantFrom(0, 1, 2, 3, -1, -2, 65536, 2 ** 30, 2 ** 31, 2 ** 31 - 1);
      const operands = fc.sample(fc.noBias(operand), { numRuns: 4 * rows, seed });
      const args = [
        new Int32Array(rows * count),
        Uint32Array.from(operands.slice(0, 2 * rows)),
        Int32Array.from(operands.slice(2 * rows)),
        Int32Array.from({ length: 70_000 }, (_, i) => i + 1),
      ];
      const onGpu = args.map(upload);
      kernel(fn).launch({ threads: rows * count }, ...onGpu);
      assert.throws(() => onGpu[0].toArray(), { code: 'ERR_CUDAJS_KERNEL' });
      // The CPU stores undefined as 0, which is also what a thread that has ended leaves.
      runOnCpu(fn, rows * count, args);
      onGpu[0].toArray().forEach((value, i) => {
        assert.equal(value, args[0][i], `row ${Math.floor(i / count)} of ${programs[i % count]}`);
      });
    });
  });
});
