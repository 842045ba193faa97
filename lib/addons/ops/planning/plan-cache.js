'use strict';

/** @import { Key } from './key' */
/** @import { Plan } from './plan' */
/** @typedef {{ key: Key, plan: Plan, wasUsed: boolean }} Entry */

/** Keeps a bounded number of plans. The oldest goes first, unless it has been used since its last turn. */
class PlanCache {
  /**
   * By the key's hash, or by the next free number if another key has that.
   * @type {Map<number, Entry>}
   */
  #entries = new Map();
  /** @type {Iterator<[number, Entry], undefined> | undefined} */
  #oldest;
  #capacity;
  isClosed = false;

  /** @param {number} capacity */
  constructor(capacity) {
    this.#capacity = capacity;
  }

  /** @param {Key} key */
  get(key) {
    for (let slot = key.hash, entry; (entry = this.#entries.get(slot)); slot++) {
      if (!entry.key.equals(key)) continue;
      entry.wasUsed = true;
      return entry.plan;
    }
    return undefined;
  }

  /**
   * @param {Key} key
   * @param {Plan} plan
   */
  set(key, plan) {
    const entries = this.#entries;
    let slot = key.hash;
    while (entries.get(slot)?.key.equals(key) === false) slot++;
    entries.get(slot)?.plan.dispose();
    entries.delete(slot);
    while (entries.size >= this.#capacity) this.#passOldest();
    entries.set(slot, { key, plan, wasUsed: false });
  }

  #passOldest() {
    // Starting anew for each would have to skip all the places that were emptied before.
    const { value } = (this.#oldest ??= this.#entries.entries()).next();
    if (!value) {
      this.#oldest = undefined;
      return;
    }
    const [slot, entry] = value;
    this.#entries.delete(slot);
    if (entry.wasUsed) this.#entries.set(slot, { ...entry, wasUsed: false });
    else entry.plan.dispose();
  }

  close() {
    this.isClosed = true;
    for (const { plan } of this.#entries.values()) plan.dispose();
    this.#entries.clear();
  }
}

exports.PlanCache = PlanCache;
