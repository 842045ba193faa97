'use strict';

const { inNextTurn, now } = require('../util/clock');

/** Covers the GPU's switch from another process, which every frame waits for. */
const POLL_MILLISECONDS = 0.4;

/** Lets promises wait for a condition, which is tried again after each change, oldest first. */
class Changes {
  /** @type {Set<() => void>} */
  #waiting = new Set();
  #awakeUntil = 0;
  #isAwake = false;

  /** An event loop that has gone to sleep can take as long to wake as a frame takes to come. */
  #stayAwake = () => {
    this.#isAwake = this.#waiting.size > 0 && now() < this.#awakeUntil;
    if (this.#isAwake) inNextTurn(this.#stayAwake);
  };

  notify() {
    for (const retry of this.#waiting) retry();
  }

  /**
   * @template T
   * @param {() => T | undefined} attempt gives the result, or undefined to go on waiting
   * @param {AbortSignal} [signal]
   * @returns {Promise<T>}
   */
  until(attempt, signal) {
    return new Promise((resolve, reject) => {
      const retry = () => {
        try {
          signal?.throwIfAborted();
          const result = attempt();
          if (result === undefined) return;
          resolve(result);
        } catch (error) {
          reject(error);
        }
        this.#waiting.delete(retry);
        signal?.removeEventListener('abort', retry);
      };
      this.#waiting.add(retry);
      signal?.addEventListener('abort', retry);
      retry();
      this.#awakeUntil = now() + POLL_MILLISECONDS;
      if (!this.#isAwake) this.#stayAwake();
    });
  }
}

exports.Changes = Changes;
exports.POLL_MILLISECONDS = POLL_MILLISECONDS;
