'use strict';

const { Uint8Buffer } = require('../..');
const { addon, bufferOver, settle, viewOf } = require('../../internal');

/** @import { CUDAArray } from '../../internal' */

/** The kinds of memory that last for as long as anything holds them. */
const HELD_KINDS = ['device', 'pinned', 'managed'];

/**
 * An array that is being written to a file. As during `toArrayAsync`, it cannot be changed, and
 * disposing it does not free its memory until the end.
 */
class Source {
  /** @type {(() => void)[]} */
  #cleanups = [];
  /** @type {CUDAArray | undefined} */
  #bytes;
  #view;
  #address = 0;
  /** The addon's id for what keeps the memory. */
  #holder = 0;
  #earlierWork = 0;
  #origins;

  /** @param {CUDAArray} array */
  constructor(array) {
    this.#view = viewOf(array);
    this.#origins = this.#view.origins();
    this.array = array;
  }

  /** @param {number} id */
  #hold(id) {
    this.#cleanups.push(() => addon().release(id));
    return id;
  }

  /** @param {string} by how errors name the call */
  begin(by) {
    const view = this.#view;
    const id = view.access(false);
    this.#holder = this.#hold(addon().transferBegin(false, view.byteLength, id, view.byteOffset));
    this.#earlierWork = this.#hold(addon().waitForMemory(id));
    this.#cleanups.push(view.claim(false, by));
    this.#address = view.address;
    this.#bytes = bytesOf(this.array.buffer, view.byteOffset, view.byteLength);
  }

  /**
   * Waits for the work that was queued on it before `begin`, and throws if that failed.
   * @param {AbortSignal | undefined} signal
   */
  async ready(signal) {
    if (!addon().waitPoll(this.#earlierWork)) await settle(this.#earlierWork, signal);
    this.#view.throwIfFailed(this.#origins);
  }

  /** Its bytes. Once its buffer has been disposed, they are reached by their address. */
  get bytes() {
    const { storage, byteLength } = this.#view;
    // Nothing keeps memory through a reset, after which the address may be another array's.
    if (
      this.#bytes?.disposed &&
      HELD_KINDS.includes(storage.kind) &&
      addon().isLive(this.#holder)
    ) {
      const { buffer } = bufferOver('foreign', storage.device, (owner) =>
        addon().wrapForeign(owner, this.#address, byteLength, {}),
      );
      this.#cleanups.push(() => buffer.dispose());
      this.#bytes = bytesOf(buffer, 0, byteLength);
    }
    return /** @type {CUDAArray} */ (this.#bytes);
  }

  end() {
    for (const cleanup of this.#cleanups.reverse()) cleanup();
  }
}

/** @type {(buffer: any, byteOffset: number, length: number) => CUDAArray} */
const bytesOf = (buffer, byteOffset, length) =>
  /** @type {any} */ (new Uint8Buffer(buffer, byteOffset, length));

exports.Source = Source;
