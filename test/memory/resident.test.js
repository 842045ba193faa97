'use strict';

const { IS_SANITIZED, inChild, itIf } = require('../support');

describe('resident memory', () => {
  itIf(!IS_SANITIZED, 'no sanitizer')('stays level while kernels come and go', () =>
    inChild(
      async ({ cuda, assert, support }) => {
        const KERNELS = 2000;
        const count = new cuda.Int32Buffer(1);
        const residentAfter = async (kernels) => {
          for (let i = 0; i < kernels; i++) {
            const module = cuda.compile('__global__ void bump(int *x) { ++*x; }');
            module.kernel('bump').launch({ grid: 1, block: 1 }, count);
            module.dispose();
          }
          cuda.trimMemory();
          await support.collect();
          return process.memoryUsage.rss();
        };
        const before = await residentAfter(KERNELS);
        const growth = (await residentAfter(KERNELS)) - before;
        assert.equal(count[0], 2 * KERNELS);
        assert.ok(growth < 5000 * KERNELS, `${growth / KERNELS} bytes for each kernel`);
      },
      // V8 otherwise grows its young generation by some 40 MB under load, which looks like a leak.
      { env: { NODE_OPTIONS: '--max-semi-space-size=1' } },
    ),
  );
});
