'use strict';

/** Longer than paced work may keep a turn, so that a slower machine can only make it pause sooner. */
const STEP_MILLISECONDS = 1.5;

/** Runs `work(takeStep)`, and gives the most steps that it took without a turn of the event loop. */
async function mostStepsInATurn(work) {
  let [steps, most] = [0, 0];
  function takeStep() {
    most = Math.max(most, ++steps);
    for (const start = performance.now(); performance.now() - start < STEP_MILLISECONDS;);
  }
  let ticker;
  (function tick() {
    steps = 0;
    ticker = setImmediate(tick);
  })();
  try {
    await work(takeStep);
  } finally {
    clearImmediate(ticker);
  }
  return most;
}

exports.mostStepsInATurn = mostStepsInATurn;
