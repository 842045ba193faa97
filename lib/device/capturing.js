'use strict';

// The capture that is under way on this thread, which streams, buffers and devices all consult.

/** @import { Range } from '../memory/provenance' */
/** @import { Claim, Storage } from '../memory/storage' */
/** @import { Explain } from './work' */

class Capture {
  /**
   * The ranges that the graph will touch, so that a replay can be checked like any other use.
   * @type {Map<Storage, Map<string, Claim>>}
   */
  ranges = new Map();

  // These four say how a replay passes a failure on, from its inputs or checks to its outputs.
  /** @type {Range[]} */
  inputs = [];
  /** @type {{ range: Range, isResult: boolean }[]} */
  outputs = [];
  /** @type {Map<Range['storage'], Range[]>} */
  overwritten = new Map();
  /** @type {Explain[]} */
  checks = [];
  /**
   * The device memory that its kernels report to, if any of them has checks.
   * @type {import('../memory/view').View | undefined}
   */
  report;
  /**
   * Set if it stands for a trace, and refuses all work.
   * @type {string | undefined}
   */
  refusal;
  /** @type {Map<Explain[], number>} */
  #sites = new Map();

  /**
   * @param {object | undefined} stream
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
    if (this.refusal) throw new TypeError(this.refusal);
    const known = this.ranges.get(storage) ?? new Map();
    this.ranges.set(storage, known.set(`${start} ${end} ${writes}`, { start, end, writes }));
  }

  /**
   * Where a kernel's checks start among the graph's.
   * @param {Explain[]} checks
   */
  siteOf(checks) {
    let site = this.#sites.get(checks);
    if (site === undefined) {
      this.#sites.set(checks, (site = this.checks.length));
      this.checks = this.checks.concat(checks);
    }
    return site;
  }

  /** @param {Range} range */
  noteOverwrite(range) {
    this.overwritten.set(range.storage, [...(this.overwritten.get(range.storage) ?? []), range]);
  }

  /**
   * What the graph has already overwritten is no input, since no earlier contents get through.
   * @param {Range} range
   */
  noteRead(range) {
    const { storage, byteOffset: start, byteLength } = range;
    const covers = (/** @type {Range} */ other) =>
      other.byteOffset <= start && start + byteLength <= other.byteOffset + other.byteLength;
    if (!this.overwritten.get(storage)?.some(covers)) this.inputs.push(range);
  }

  /**
   * @param {readonly Range[]} sources
   * @param {readonly Range[]} targets
   * @param {boolean} makesResults
   */
  noteWork(sources, targets, makesResults) {
    for (const range of sources) this.noteRead(range);
    for (const range of targets) this.outputs.push({ range, isResult: makesResults });
  }
}

const capturing = {
  current: /** @type {Capture | undefined} */ (undefined),

  /**
   * Throws during a capture, for a call that a graph cannot hold.
   * @param {string} what
   */
  refuse(what) {
    if (!this.current) return;
    throw new TypeError(this.current.refusal ?? `${what} cannot be called inside capture()`);
  },

  /**
   * Runs `fn` such that every use of GPU memory throws, for code that is only being traced.
   * @template T
   * @param {string} refusal the error's message
   * @param {() => T} fn
   */
  forbidding(refusal, fn) {
    const outer = this.current;
    this.current = Object.assign(new Capture(undefined, -1), { refusal });
    try {
      return fn();
    } finally {
      this.current = outer;
    }
  },
};

exports.Capture = Capture;
exports.capturing = capturing;
