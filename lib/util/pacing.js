'use strict';

// Long work on this thread is written once, as a generator that yields wherever it can pause. A
// blocking call runs it through, and a promised one lets the event loop turn between its steps.

const { inNextTurn, nextTurn, now } = require('./clock');

/**
 * A promise that it yields has to be awaited, and its value given back.
 * @template T
 * @typedef {Generator<Promise<any> | void, T, any>} Paced
 */

/** All jobs share this much of each turn, so that the event loop's delay does not grow with their number. */
const TURN_MILLISECONDS = 1;
/** @type {number | undefined} */
let turnBegan;

function isTurnSpent() {
  if (turnBegan === undefined) {
    turnBegan = now();
    inNextTurn(() => (turnBegan = undefined));
  }
  return now() - turnBegan >= TURN_MILLISECONDS;
}

/** @type {<T>(work: Paced<T>) => T} for work that yields no promise */
function atOnce(work) {
  for (;;) {
    const step = work.next();
    if (step.done) return step.value;
  }
}

/** @type {<T>(work: Paced<T>, signal?: AbortSignal) => Promise<T>} it takes the first step before it returns */
async function inTurns(work, signal) {
  for (let answer; ;) {
    const step = work.next(answer);
    if (step.done) return step.value;
    answer = step.value && (await step.value);
    // Awaiting `pause` here would let all jobs that woke together pass it before any took a step.
    while (!signal?.aborted && isTurnSpent()) await nextTurn();
    signal?.throwIfAborted();
  }
}

/**
 * The same, to be awaited in a long loop of an async function.
 * @param {AbortSignal} [signal]
 */
async function pause(signal) {
  while (!signal?.aborted && isTurnSpent()) await nextTurn();
  signal?.throwIfAborted();
}

exports.atOnce = atOnce;
exports.inTurns = inTurns;
exports.pause = pause;
