'use strict';

// Test runners replace the timers and clocks, both the globals and those of node:timers, and then
// our promises would never settle. They leave alone what is used here.

const { scheduler } = require('node:timers/promises');

const wait = scheduler.wait.bind(scheduler);

/** Milliseconds since the process began. */
const now = () => 1000 * process.uptime();

/**
 * Calls `fn`, which must not throw, in the next turn of the event loop.
 * @param {() => void} fn
 */
const inNextTurn = (fn) => void scheduler.yield().then(fn);

/**
 * @param {number} milliseconds
 * @param {AbortSignal} [signal]
 */
const sleep = (milliseconds, signal) => wait(milliseconds, { signal });

exports.inNextTurn = inNextTurn;
exports.now = now;
exports.sleep = sleep;
