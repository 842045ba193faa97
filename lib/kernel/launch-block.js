'use strict';

// The bytes that describe one launch to the addon. launch_t in src/kernel.c has the same layout.

const { addon } = require('../native/addon');

const HEADER_BYTES = 56;
const POINTER_BYTES = 32;
/** Enough for any parameter, and for the addon to write an address into the smallest. */
const SLOT_ALIGNMENT = 16;

/** Indices into `words`. */
const Word = Object.freeze({ GRID: 2, BLOCK: 5, CLUSTER: 8, SHARED: 11, COOPERATIVE: 12 });
const POINTER_COUNT = 13;

/** @param {number} bytes */
const aligned = (bytes) => Math.ceil(Math.max(bytes, 1) / SLOT_ALIGNMENT) * SLOT_ALIGNMENT;

class LaunchBlock {
  /**
   * @param {number} kernelId
   * @param {number[]} sizes of the parameters
   */
  constructor(kernelId, sizes) {
    let end = aligned(HEADER_BYTES + sizes.length * POINTER_BYTES);
    /** Where each parameter's bytes start. */
    this.offsets = sizes.map((size) => (end += aligned(size)) - aligned(size));
    this.bytes = new Uint8Array(new ArrayBuffer(end));
    this.words = new Uint32Array(this.bytes.buffer);
    this.doubles = new Float64Array(this.bytes.buffer);
    addon().kernelAttach(kernelId, this.bytes, Uint32Array.from(this.offsets));
  }

  /** @param {number} streamId 0 for the default stream */
  begin(streamId) {
    this.doubles[0] = streamId;
    this.words[POINTER_COUNT] = 0;
  }

  /**
   * Has the addon check a range, and write its address into a parameter.
   * @param {number} parameter
   * @param {number} memoryId
   * @param {number} byteOffset
   * @param {number} byteLength
   * @param {number} alignment
   */
  addPointer(parameter, memoryId, byteOffset, byteLength, alignment) {
    const at = (HEADER_BYTES + this.words[POINTER_COUNT]++ * POINTER_BYTES) / 8;
    this.doubles[at] = memoryId;
    this.doubles[at + 1] = byteOffset;
    this.doubles[at + 2] = byteLength;
    this.words[2 * at + 6] = parameter;
    this.words[2 * at + 7] = alignment;
  }
}

exports.LaunchBlock = LaunchBlock;
exports.Word = Word;
