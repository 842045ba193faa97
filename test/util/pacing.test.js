'use strict';

const assert = require('node:assert/strict');
const { atOnce, inTurns, pause } = require('../../lib/util/pacing');
const { mostStepsInATurn } = require('../support/turns');

describe('paced work', () => {
  function* counting(count, step) {
    for (let i = 0; i < count; i++) {
      yield;
      step();
    }
    return count;
  }

  it('gives the same result at once and in turns', async () => {
    const seen = [];
    assert.equal(atOnce(counting(3, () => seen.push('now'))), 3);
    assert.equal(await inTurns(counting(2, () => seen.push('later'))), 2);
    assert.deepEqual(seen, ['now', 'now', 'now', 'later', 'later']);
  });

  it('shares one turn among all jobs, even those that one promise wakes', async () => {
    const most = await mostStepsInATurn(async (takeStep) => {
      const start = Promise.resolve('awaited');
      function* job() {
        assert.equal(yield start, 'awaited');
        takeStep();
        return yield* counting(3, () => takeStep());
      }
      const results = await Promise.all(Array.from({ length: 20 }, () => inTurns(job())));
      assert.deepEqual(results, Array(20).fill(3));
    });
    assert.equal(most, 1);
  });

  it('can be a loop that awaits a pause', async () => {
    const most = await mostStepsInATurn(async (takeStep) => {
      for (let i = 0; i < 10; i++) {
        await pause();
        takeStep();
      }
    });
    assert.equal(most, 1);
  });

  it('takes no step after an abort', async () => {
    const controller = new AbortController();
    let steps = 0;
    const work = counting(10, () => ++steps === 2 && controller.abort());
    await assert.rejects(inTurns(work, controller.signal), { name: 'AbortError' });
    assert.equal(steps, 2);
    await assert.rejects(pause(controller.signal), { name: 'AbortError' });
  });
});
