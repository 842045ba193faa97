'use strict';

// Who has which slot. The writer gets a slot only when no reader has it, so no frame is torn.

/** @typedef {{ slot: number, sequence: number, metaJson?: string }} Announcement */

/** The writer's record of one reader. */
class Subscriber {
  /** @type {Set<number>} */
  slots = new Set();
  lastSequence = -1;
  /** For one that skips frames: it is waiting for the next. */
  isAsking = false;

  /**
   * @param {boolean} skips
   * @param {(frame: Announcement) => void} send
   */
  constructor(skips, send) {
    this.skips = skips;
    this.send = send;
  }
}

class Ring {
  /** @type {Set<Subscriber>} */
  subscribers = new Set();
  #size;
  /** @type {Set<number>} */
  #withWriter = new Set();
  #published = 0;
  /**
   * Kept for readers that join or ask later, unless its slot is the only one to be had.
   * @type {Announcement | undefined}
   */
  #latest;
  /**
   * The newest frame, while the writer has its slot.
   * @type {Announcement | undefined}
   */
  #displaced;

  /** @param {number} size */
  constructor(size) {
    this.#size = size;
  }

  /** @param {number} slot */
  #isFree(slot) {
    if (this.#withWriter.has(slot)) return false;
    for (const { slots } of this.subscribers) if (slots.has(slot)) return false;
    return true;
  }

  /** @returns {number | undefined} a slot for the writer */
  take() {
    const newest = this.#latest?.slot ?? this.#size - 1;
    for (let step = 1; step <= this.#size; step++) {
      const slot = (newest + step) % this.#size;
      if (!this.#isFree(slot)) continue;
      if (slot === this.#latest?.slot) [this.#displaced, this.#latest] = [this.#latest, undefined];
      this.#withWriter.add(slot);
      return slot;
    }
    return undefined;
  }

  /**
   * Whether a slot that the writer has was taken from the newest frame, which a reader has not had.
   * @param {number} slot
   */
  isOwed(slot) {
    const frame = this.#displaced;
    if (frame?.slot !== slot) return false;
    return [...this.subscribers].some(({ lastSequence }) => lastSequence !== frame.sequence);
  }

  /**
   * @param {number} slot
   * @param {boolean} isIntact whether it holds what it did when it was taken
   */
  giveBack(slot, isIntact) {
    this.#withWriter.delete(slot);
    if (this.#displaced?.slot !== slot) return;
    this.#setLatest(isIntact ? this.#displaced : undefined);
  }

  /**
   * @param {number} slot
   * @param {string} [metaJson]
   */
  publish(slot, metaJson) {
    this.#withWriter.delete(slot);
    this.#setLatest({ slot, sequence: this.#published++, metaJson });
  }

  /** @param {Announcement | undefined} frame */
  #setLatest(frame) {
    this.#latest = frame;
    this.#displaced = undefined;
    for (const subscriber of this.subscribers) this.#offer(subscriber);
  }

  /** @param {Subscriber} subscriber */
  join(subscriber) {
    this.subscribers.add(subscriber);
    this.#offer(subscriber);
  }

  /** @param {Subscriber} subscriber */
  ask(subscriber) {
    subscriber.isAsking = true;
    this.#offer(subscriber);
  }

  /** @param {Subscriber} subscriber */
  #offer(subscriber) {
    const frame = this.#latest;
    if (!frame || frame.sequence === subscriber.lastSequence) return;
    if (subscriber.skips && !subscriber.isAsking) return;
    subscriber.isAsking = false;
    subscriber.lastSequence = frame.sequence;
    subscriber.slots.add(frame.slot);
    subscriber.send(frame);
  }
}

exports.Ring = Ring;
exports.Subscriber = Subscriber;
