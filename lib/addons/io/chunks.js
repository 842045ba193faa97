'use strict';

// Divides a file's tensors into chunks, and moves several at once, each through a slot of pinned
// memory. While some are being read or written, the GPU copies the others.

const { PinnedMemory, Uint8Buffer } = require('../..');
const { unscoped } = require('../../internal');

/** @import { CUDAStream } from '../..' */
/** @import { CUDAArray } from '../../internal' */
/**
 * A tensor's place in a file.
 * @typedef {object} Extent
 * @property {number} position
 * @property {number} length in elements
 * @property {number} elementBytes
 * @property {CUDAStream} stream which copies it
 */
/**
 * A stretch of a file, and the pieces of tensors that fill it. A piece has `count` elements, from the
 * tensor's `first` on, and begins `at` that many bytes into the chunk.
 * @template {Extent} E
 * @typedef {object} Chunk
 * @property {number} position
 * @property {number} byteLength
 * @property {CUDAStream} stream
 * @property {{ extent: E, first: number, count: number, at: number }[]} pieces
 */
/** @typedef {{ memory: PinnedMemory, array: CUDAArray, bytes: Buffer }} Slot one memory, seen in three ways */

const SLOT_BYTES = 4 * 2 ** 20;
/** Twice the threads that Node has for files, so that none waits for the event loop. */
const SLOTS = 8;
/** Queuing this many copies holds up the event loop for about a millisecond. */
const MAX_PIECES = 128;

/**
 * @template {Extent} E
 * @param {E[]} extents in the file's order
 * @returns {Generator<Chunk<E>>}
 */
function* chunksOf(extents) {
  /** @type {Chunk<E> | undefined} */
  let chunk;
  for (const extent of extents) {
    const { length, elementBytes, stream } = extent;
    for (let first = 0; first < length;) {
      const position = extent.position + first * elementBytes;
      const isOpen =
        chunk?.stream === stream &&
        chunk.position + chunk.byteLength === position &&
        chunk.byteLength + elementBytes <= SLOT_BYTES &&
        chunk.pieces.length < MAX_PIECES;
      if (chunk && !isOpen) yield chunk;
      if (!chunk || !isOpen) chunk = { position, byteLength: 0, stream, pieces: [] };
      const room = Math.floor((SLOT_BYTES - chunk.byteLength) / elementBytes);
      const count = Math.min(length - first, room);
      chunk.pieces.push({ extent, first, count, at: chunk.byteLength });
      chunk.byteLength += count * elementBytes;
      first += count;
    }
  }
  if (chunk) yield chunk;
}

/** A device's slots, which all files share. They are kept, since pinning takes longer than reading. */
class Pool {
  /** @type {Slot[]} */
  #idle = [];
  /** @type {(() => void)[]} */
  #waiting = [];
  #lent = 0;

  /** @param {number} device */
  constructor(device) {
    this.device = device;
  }

  /** @returns {Slot} */
  #take() {
    const slot = this.#idle.pop();
    if (slot && !slot.memory.disposed) return slot;
    // A reset of the device has ended it.
    slot?.memory.dispose();
    return unscoped(() => {
      const memory = new PinnedMemory(SLOT_BYTES, { device: this.device });
      const array = /** @type {any} */ (new Uint8Buffer(memory));
      return { memory, array, bytes: Buffer.from(/** @type {ArrayBuffer} */ (memory.arrayBuffer)) };
    });
  }

  /** @param {(slot: Slot) => Promise<void>} fn */
  async lend(fn) {
    if (this.#lent < SLOTS) this.#lent++;
    else await new Promise((resolve) => this.#waiting.push(() => resolve(undefined)));
    let slot;
    try {
      await fn((slot = this.#take()));
      this.#idle.push(slot);
    } catch (error) {
      // The GPU may still be using it, so it is not lent again.
      slot?.memory.dispose();
      throw error;
    } finally {
      const next = this.#waiting.shift();
      if (next) next();
      else this.#lent--;
    }
  }
}

/** @type {Pool[]} */
const pools = [];

/**
 * Settles only when no call of `move` is under way, even after a failure.
 * @template {Extent} E
 * @param {E[]} extents in the file's order
 * @param {AbortSignal | undefined} signal
 * @param {(chunk: Chunk<E>, slot: Slot) => Promise<void>} move
 */
async function moveInChunks(extents, signal, move) {
  /** @type {Set<Promise<unknown>>} */
  const moving = new Set();
  /** @type {unknown[]} */
  const failures = [];
  let started = 0;
  try {
    for (const chunk of chunksOf(extents)) {
      const { device } = chunk.stream;
      if (moving.size === SLOTS) await Promise.race(moving);
      // Each of the first chunks may have to pin its slot, so the event loop turns between them.
      else if (started > 0 && started < SLOTS) await chunk.stream.finished();
      if (failures.length > 0 || signal?.aborted) break;
      started++;
      const moved = (pools[device] ??= new Pool(device))
        .lend((slot) => move(chunk, slot))
        .catch((error) => failures.push(error))
        .then(() => void moving.delete(moved));
      moving.add(moved);
    }
  } finally {
    await Promise.all(moving);
  }
  if (failures.length > 0) throw failures[0];
  signal?.throwIfAborted();
}

exports.moveInChunks = moveInChunks;
