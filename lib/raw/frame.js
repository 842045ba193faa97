'use strict';

// The memory that one call's arguments point into, and what the call was given of ours.

const { addonWithoutDriver } = require('../native/addon');

/** @import { View } from '../memory/view' */
/** @typedef {{ data: DataView, address: number }} Block */
/** @typedef {{ data: DataView, at: number, address: number }} Cell */

const SHARED_BYTES = 2 ** 14;
/** The strictest that any CUDA struct asks for. */
const ALIGNMENT = 128;

/** @param {number} bytes */
function makeBlock(bytes) {
  const buffer = new ArrayBuffer(bytes + ALIGNMENT);
  const start = addonWithoutDriver().rawAddress(new Uint8Array(buffer));
  const skipped = (ALIGNMENT - (start % ALIGNMENT)) % ALIGNMENT;
  return { data: new DataView(buffer, skipped, bytes), address: start + skipped };
}

/**
 * A call borrows it. One that a getter makes in the middle of another gets a block of its own.
 * @type {Block | undefined}
 */
let spare;

class Frame {
  /**
   * Undefined if the memory has to outlive the call.
   * @type {Block | undefined}
   */
  #borrowed;
  #used = 0;
  /**
   * Whatever must not be collected before the call returns.
   * @type {unknown[]}
   */
  kept = [];
  /**
   * The arrays and buffers among the arguments.
   * @type {View[]}
   */
  views = [];
  /**
   * The stream among them, as it was given.
   * @type {unknown}
   */
  stream = undefined;

  /** @param {boolean} [outlivesCall] whether the function keeps pointers into its arguments */
  constructor(outlivesCall = false) {
    if (outlivesCall) return;
    this.#borrowed = spare ?? makeBlock(SHARED_BYTES);
    spare = undefined;
  }

  /**
   * @param {number} bytes
   * @returns {Cell} zeroed
   */
  allocate(bytes) {
    const at = this.#used;
    if (this.#borrowed && at + bytes <= SHARED_BYTES) {
      this.#used += Math.ceil(bytes / ALIGNMENT) * ALIGNMENT;
      return { data: this.#borrowed.data, at, address: this.#borrowed.address + at };
    }
    const block = makeBlock(bytes);
    this.kept.push(block);
    return { ...block, at: 0 };
  }

  end() {
    if (!this.#borrowed) return;
    bytesAt(this.#borrowed.data, 0, this.#used).fill(0);
    spare = this.#borrowed;
  }
}

/** @type {(data: DataView, at: number, length: number) => Buffer} */
const bytesAt = (data, at, length) => Buffer.from(data.buffer, data.byteOffset + at, length);

exports.Frame = Frame;
exports.bytesAt = bytesAt;
