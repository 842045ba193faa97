'use strict';

// The bytes that describe one launch to the addon.

const {
  LAUNCH_HEADER_BYTES,
  LaunchOffset,
  POINTER_RECORD_BYTES,
  PointerOffset,
} = require('../native/abi');
const { addon } = require('../native/addon');

/** Enough for any parameter, and for the addon to write an address into the smallest. */
const SLOT_ALIGNMENT = 16;

/** Indices into `words`. */
const Word = Object.freeze({
  GRID: LaunchOffset.GRID / 4,
  BLOCK: LaunchOffset.BLOCK / 4,
  CLUSTER: LaunchOffset.CLUSTER / 4,
  SHARED: LaunchOffset.SHARED_BYTES / 4,
  COOPERATIVE: LaunchOffset.IS_COOPERATIVE / 4,
});
const POINTER_COUNT = LaunchOffset.POINTER_COUNT / 4;

/** @param {number} bytes */
const aligned = (bytes) => Math.ceil(Math.max(bytes, 1) / SLOT_ALIGNMENT) * SLOT_ALIGNMENT;

class LaunchBlock {
  /**
   * @param {number} kernelId
   * @param {number[]} sizes of the parameters
   */
  constructor(kernelId, sizes) {
    let end = aligned(LAUNCH_HEADER_BYTES + sizes.length * POINTER_RECORD_BYTES);
    /** Where each parameter's bytes start. */
    this.offsets = sizes.map((size) => (end += aligned(size)) - aligned(size));
    this.bytes = new Uint8Array(new ArrayBuffer(end));
    this.words = new Uint32Array(this.bytes.buffer);
    this.doubles = new Float64Array(this.bytes.buffer);
    addon().kernelAttach(kernelId, this.bytes, Uint32Array.from(this.offsets));
  }

  /** @param {number} streamId 0 for the default stream */
  begin(streamId) {
    this.doubles[LaunchOffset.STREAM >> 3] = streamId;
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
    const at = LAUNCH_HEADER_BYTES + this.words[POINTER_COUNT]++ * POINTER_RECORD_BYTES;
    this.doubles[(at + PointerOffset.MEMORY) >> 3] = memoryId;
    this.doubles[(at + PointerOffset.OFFSET) >> 3] = byteOffset;
    this.doubles[(at + PointerOffset.BYTES) >> 3] = byteLength;
    this.words[(at + PointerOffset.PARAMETER) >> 2] = parameter;
    this.words[(at + PointerOffset.ALIGNMENT) >> 2] = alignment;
  }
}

exports.LaunchBlock = LaunchBlock;
exports.Word = Word;
