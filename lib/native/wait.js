'use strict';

// Turns the addon's waits into promises. A short wait is polled from the event loop, which is
// quickest; a longer one goes to the addon's poller thread, which costs no CPU here.

const { inNextTurn, now } = require('../util/clock');
const { addon, waitListeners } = require('./addon');

const POLL_MILLISECONDS = 0.05;
/** A turn of the event loop costs as much as a poll, so each turn polls its oldest wait this long. */
const SPIN_MICROSECONDS = 10;
/** After a turn, waits that end within that spin go without another turn for this long. */
const TURN_MILLISECONDS = 0.25;

/**
 * @typedef {object} Waiter
 * @property {number} id
 * @property {number} pollsUntil
 * @property {AbortSignal | undefined} signal
 * @property {() => void} resolve
 * @property {(reason: unknown) => void} reject
 */

/** @type {Set<Waiter>} */
const polled = new Set();
/**
 * One listener serves all of a signal's waiters, since Node warns of a leak at the eleventh.
 * @type {WeakMap<AbortSignal, Set<Waiter>>}
 */
const bySignal = new WeakMap();
let isPollScheduled = false;
let lastTurn = -Infinity;

/** @param {Waiter} waiter */
function forget(waiter) {
  addon().release(waiter.id);
  polled.delete(waiter);
  if (waitListeners.delete(waiter.id) && waitListeners.size === 0) addon().keepAlive(false);
  if (waiter.signal) bySignal.get(waiter.signal)?.delete(waiter);
}

/**
 * @param {Waiter} waiter
 * @param {number} microseconds how long to keep trying
 * @returns {boolean} whether it has settled
 */
function poll(waiter, microseconds) {
  try {
    if (!addon().waitPoll(waiter.id, microseconds)) return false;
    waiter.resolve();
  } catch (error) {
    waiter.reject(error);
  }
  forget(waiter);
  return true;
}

function pollAll() {
  const time = (lastTurn = now());
  let spin = SPIN_MICROSECONDS;
  for (const waiter of polled) {
    const hasSettled = poll(waiter, spin);
    spin = 0;
    if (hasSettled || time < waiter.pollsUntil) continue;
    polled.delete(waiter);
    if (waitListeners.size === 0) addon().keepAlive(true);
    waitListeners.set(waiter.id, () => poll(waiter, 0));
    addon().waitInBackground(waiter.id);
  }
  isPollScheduled = polled.size > 0;
  if (isPollScheduled) inNextTurn(pollAll);
}

/** @param {AbortSignal} signal */
function waitersOn(signal) {
  const known = bySignal.get(signal);
  if (known) return known;
  /** @type {Set<Waiter>} */
  const waiters = new Set();
  bySignal.set(signal, waiters);
  const abort = () => {
    for (const waiter of waiters) {
      waiter.reject(signal.reason);
      forget(waiter);
    }
  };
  signal.addEventListener('abort', abort, { once: true });
  return waiters;
}

/**
 * Settles when the wait ends or the signal aborts, and releases the wait either way.
 * @param {number} id
 * @param {AbortSignal} [signal]
 * @returns {Promise<void>}
 */
function settle(id, signal, pollMilliseconds = POLL_MILLISECONDS) {
  return new Promise((resolve, reject) => {
    if (signal?.aborted) {
      addon().release(id);
      throw signal.reason;
    }
    const waiter = {
      id,
      pollsUntil: now() + pollMilliseconds,
      signal,
      resolve,
      reject,
    };
    if (signal) waitersOn(signal).add(waiter);
    polled.add(waiter);
    if (!isPollScheduled) inNextTurn(pollAll);
    isPollScheduled = true;
  });
}

/**
 * For a loop that awaits one short piece of work after another. If the wait ends at once, this
 * releases it and gives true. Otherwise the caller has to settle it, and that reports any failure.
 * @param {number} id
 */
function endsAtOnce(id) {
  if (isPollScheduled || now() - lastTurn > TURN_MILLISECONDS) return false;
  try {
    if (!addon().waitPoll(id, SPIN_MICROSECONDS)) return false;
  } catch {
    return false;
  }
  addon().release(id);
  return true;
}

exports.endsAtOnce = endsAtOnce;
exports.settle = settle;
