'use strict';

const { wrap } = require('../array/array');
const { Storage } = require('../memory/storage');
const { View } = require('../memory/view');
const { Order } = require('../native/abi');
const { addon } = require('../native/addon');
const { Lifetime } = require('../native/lifetime');
const { settle } = require('../native/wait');
const { sleep } = require('../util/clock');
const { POLL_MILLISECONDS } = require('./changes');

/** @typedef {{ type: import('../util/dtype').DType, length: number, device: number }} Layout */

/** The memory of one frame at a time, in either process. */
class Slot {
  #id;

  /**
   * @param {Layout} layout
   * @param {number} [descriptor] that of the writer's slot, for a reader
   */
  constructor(layout, descriptor) {
    this.layout = layout;
    this.byteLength = layout.length * layout.type.bytes;
    this.#id = addon().shareableOpen(this, layout.device, this.byteLength, descriptor);
  }

  /** Zeroes all that a reader can reach. */
  clear() {
    const bytes = addon().memoryCapacity(this.#id);
    addon().fill(Order.BLOCKING, undefined, bytes, this.#id, 0, new Uint8Array(1));
  }

  /**
   * @param {Slot} source
   * @param {number | undefined} streamId
   */
  async copyFrom(source, streamId) {
    addon().copy(Order.QUEUED, streamId, this.byteLength, this.#id, 0, source.#id, 0);
    await settle(addon().waitForMemory(this.#id, streamId), undefined, POLL_MILLISECONDS);
  }

  /** @returns {number} a descriptor, which the caller closes */
  export() {
    return addon().shareableExport(this.#id);
  }

  /** An array over the slot. Ending its storage ends every view that was made from it. */
  lend() {
    const { type, length, device } = this.layout;
    const storage = new Storage('frame', device, this.byteLength);
    storage.lifetime.id = addon().shareableLend(storage, this.#id);
    return { storage, array: wrap(new View(storage, type, 0, length, new Lifetime())) };
  }

  /**
   * Ends a loan at once, and settles when nothing in this process can still touch the slot.
   * @param {Storage} storage
   * @param {number} [streamId] a stream to wait for as well
   */
  async takeBack(storage, streamId) {
    storage.lifetime.end();
    await settle(addon().waitForMemory(this.#id, streamId), undefined, POLL_MILLISECONDS);
    // A promised copy queues its pieces as it goes, so no wait covers it.
    while (storage.claims?.size) await sleep(1);
  }

  dispose() {
    addon().release(this.#id);
  }
}

exports.Slot = Slot;
