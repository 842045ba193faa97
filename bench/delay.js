'use strict';

// How long the event loop was held up, and how much of that V8's own collections can explain.

const assert = require('node:assert/strict');
const { monitorEventLoopDelay } = require('node:perf_hooks');
const { GCProfiler } = require('node:v8');

/** @import { Row } from './measure' */

const MOST_MILLISECONDS = 5;

/** A delay runs from one tick of a timer to the next, and so includes the timer's millisecond. */
function watchDelay() {
  const [delay, collections] = [monitorEventLoopDelay({ resolution: 1 }), new GCProfiler()];
  collections.start();
  delay.enable();
  /**
   * @param {string} name of the work
   * @param {{ withPercentile?: boolean }} [options]
   * @returns {Row[]}
   */
  return function stop(name, { withPercentile = false } = {}) {
    delay.disable();
    const costs = collections.stop().statistics.map(({ cost }) => cost / 1000);
    assert.ok(delay.count > 0, 'The event loop was never sampled');
    /** @type {(label: string, nanoseconds: number) => Row} */
    const delayRow = (label, nanoseconds) => ({
      name: `${name}: the event loop's ${label}`,
      values: [nanoseconds / 1e6],
      unit: 'ms',
      atMost: MOST_MILLISECONDS,
    });
    return [
      ...(withPercentile ? [delayRow('delay, 99th percentile', delay.percentile(99))] : []),
      delayRow('longest delay', delay.max),
      { name: `${name}: V8's longest collection`, values: [Math.max(0, ...costs)], unit: 'ms' },
    ];
  };
}

module.exports = { watchDelay };
