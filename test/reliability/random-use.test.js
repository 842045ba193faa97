'use strict';

const fc = require('fast-check');
const cuda = require('cudajs');
const { inChild, inWorker } = require('../support');

const { seed } = fc.readConfigureGlobal();

describe('random use', () => {
  it('agrees with a model, across collections and resets', () =>
    inChild(
      async ({ args: { seed, resets } }) => {
        const model = new (require('./test/support/model').Model)(seed);
        for (let round = 0; round < resets; round++) {
          for (let i = 0; i < 12_000 / resets; i++) await model.step();
          if (round % 2) model.finish();
          model.reset();
        }
      },
      // A GPU takes most of a second over a reset.
      { args: { seed, resets: cuda.isEmulated() ? 12 : 3 } },
    ));

  it('agrees with a model in Workers that share the allocator', () =>
    Promise.all(
      [1, 2, 3].map((offset) =>
        inWorker(async ({ args, support }) => {
          const model = new (require(`${support.ROOT}/test/support/model`).Model)(args);
          for (let i = 0; i < 3000; i++) await model.step();
          model.finish();
        }, seed + offset),
      ),
    ));
});
