'use strict';

// The capture that is under way on this thread, which streams, buffers and devices all consult.

/** @import { Claim, Storage } from '../memory/storage' */

class Capture {
  /**
   * The ranges that the graph will touch, so that a replay can be checked like any other use.
   * @type {Map<Storage, Map<string, Claim>>}
   */
  ranges = new Map();

  /**
   * @param {object} stream
   * @param {number} recorderId the addon's stream that takes its work meanwhile
   */
  constructor(stream, recorderId) {
    this.stream = stream;
    this.recorderId = recorderId;
  }

  /**
   * @param {Storage} storage
   * @param {number} start
   * @param {number} end
   * @param {boolean} writes
   */
  note(storage, start, end, writes) {
    const known = this.ranges.get(storage) ?? new Map();
    this.ranges.set(storage, known.set(`${start} ${end} ${writes}`, { start, end, writes }));
  }
}

const capturing = {
  current: /** @type {Capture | undefined} */ (undefined),

  /**
   * Throws during a capture, for a call that a graph cannot hold.
   * @param {string} what
   */
  refuse(what) {
    if (this.current) throw new TypeError(`${what} cannot be called inside capture()`);
  },
};

exports.Capture = Capture;
exports.capturing = capturing;
