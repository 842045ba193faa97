'use strict';

const fc = require('fast-check');
const { OUTPUTS, randomArguments, randomKernel } = require('./random-kernels');
const { assertAgrees } = require('./support');

describe('a JavaScript kernel agrees with JavaScript', () => {
  it('on random kernels', () => {
    const [threads, count] = [64, 12];
    for (const seed of fc.sample(
      fc.noBias(fc.nat()),
      Number(process.env.CUDAJS_TEST_KERNELS ?? 2),
    )) {
      const { fn, programs } = randomKernel(count, seed);
      const explain = (at) =>
        `output ${at % OUTPUTS} of\n${programs[Math.floor(at / OUTPUTS / threads)]}`;
      assertAgrees(fn, randomArguments(threads, count, seed), { explain });
    }
  });
});
