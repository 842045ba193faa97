'use strict';

/** @import { Plan } from './plan' */

/** Keeps a bounded number of plans. The oldest goes first, unless it has been used since its last turn. */
class PlanCache {
  /** @type {Map<string, { plan: Plan, wasUsed: boolean }>} */
  #entries = new Map();
  /** @type {Iterator<[string, { plan: Plan, wasUsed: boolean }], undefined> | undefined} */
  #oldest;
  #capacity;
  isClosed = false;

  /** @param {number} capacity */
  constructor(capacity) {
    this.#capacity = capacity;
  }

  /** @param {string} key */
  get(key) {
    const entry = this.#entries.get(key);
    if (entry) entry.wasUsed = true;
    return entry?.plan;
  }

  /**
   * @param {string} key
   * @param {Plan} plan
   */
  set(key, plan) {
    const entries = this.#entries;
    entries.get(key)?.plan.dispose();
    entries.delete(key);
    while (entries.size >= this.#capacity) {
      // Starting anew for each would have to skip all the places that were emptied before.
      const { value } = (this.#oldest ??= entries.entries()).next();
      if (!value) {
        this.#oldest = undefined;
        continue;
      }
      const [oldKey, old] = value;
      entries.delete(oldKey);
      if (old.wasUsed) entries.set(oldKey, { plan: old.plan, wasUsed: false });
      else old.plan.dispose();
    }
    entries.set(key, { plan, wasUsed: false });
  }

  close() {
    this.isClosed = true;
    for (const { plan } of this.#entries.values()) plan.dispose();
    this.#entries.clear();
  }
}

exports.PlanCache = PlanCache;
