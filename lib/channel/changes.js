'use strict';

/** Lets promises wait for a condition, which is tried again after each change, oldest first. */
class Changes {
  /** @type {Set<() => void>} */
  #waiting = new Set();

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
    });
  }
}

exports.Changes = Changes;
