'use strict';

// Test runners replace the timers and clocks, both the globals and those of node:timers, and then
// our promises would never settle. They leave alone what is used here.

const { scheduler } = require('node:timers/promises');

// A fake may be installed before this file loads. It shadows these methods and leaves them intact.
// Bun has no such prototype.
const inherited = Object.getPrototypeOf(scheduler);
const { wait, yield: yieldTurn } = inherited.wait ? inherited : scheduler;

/** Milliseconds since the process began. */
const now = () => 1000 * process.uptime();

/** @returns {Promise<void>} */
const nextTurn = () => yieldTurn.call(scheduler);

/**
 * Calls `fn`, which must not throw, in the next turn of the event loop.
 * @param {() => void} fn
 */
const inNextTurn = (fn) => void nextTurn().then(fn);

/**
 * @param {number} milliseconds
 * @param {AbortSignal} [signal]
 * @returns {Promise<void>}
 */
const sleep = (milliseconds, signal) => wait.call(scheduler, milliseconds, { signal });

exports.inNextTurn = inNextTurn;
exports.nextTurn = nextTurn;
exports.now = now;
exports.sleep = sleep;
