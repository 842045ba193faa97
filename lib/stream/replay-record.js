'use strict';

// Passes failures through a graph. A replay counts as one piece of work: if a check fails anywhere
// in it, or one of its inputs has failed, then so have all of its outputs.

const { REPORT_BYTES } = require('../device/report');
const { addOrigin, addParents, forgetOrigins } = require('../memory/provenance');
const { addWork, livePageFor } = require('../memory/report-pages');
const { Order } = require('../native/abi');
const { addon } = require('../native/addon');

/** @import { Capture } from '../device/capturing' */
/** @import { Work } from '../device/work' */
/** @import { Range } from '../memory/provenance' */

/** @type {<T>(items: T[], rangeOf: (item: T) => Range) => T[]} */
function withoutRepeats(items, rangeOf) {
  /** @type {Map<object, Set<string>>} */
  const seen = new Map();
  return items.filter((item) => {
    const { storage, byteOffset, byteLength } = rangeOf(item);
    const keys = seen.get(storage) ?? new Set();
    const { size } = keys;
    seen.set(storage, keys.add(`${byteOffset} ${byteLength}`));
    return keys.size > size;
  });
}

class ReplayRecord {
  /** @param {Capture} capture */
  constructor({ inputs, outputs, overwritten, checks, report }) {
    // Nobody can read what the graph used only as a temporary.
    const isVisible = (/** @type {any} */ range) => !range.storage.lifetime.ended;
    this.inputs = withoutRepeats(inputs, (range) => range);
    this.outputs = withoutRepeats(outputs.toReversed(), ({ range }) => range).filter(({ range }) =>
      isVisible(range),
    );
    this.overwritten = withoutRepeats([...overwritten.values()].flat(), (range) => range).filter(
      isVisible,
    );
    this.checks = report && checks;
    this.report = report;
  }

  /**
   * Call this when a replay has been queued.
   * @param {number} device
   * @param {number | undefined} streamId
   */
  add(device, streamId) {
    const { checks, report } = this;
    /** @type {Work[]} */
    const parents = [];
    for (const range of this.inputs) addParents(parents, range, false);
    for (const range of this.overwritten) forgetOrigins(range, undefined);
    for (const { range } of this.outputs) addParents(parents, range, true);
    if (parents.length === 0 && !report) return;

    if (report) {
      // Every replay reports to the same address, so its report is copied to a place of its own.
      const { memoryId, users } = livePageFor(device);
      const at = users.length * REPORT_BYTES;
      addon().copy(Order.QUEUED, streamId, REPORT_BYTES, memoryId, at, report.liveId(), 0);
    }
    const work = addWork(device, streamId ?? 0, parents, checks);
    for (const { range, isResult } of this.outputs) addOrigin(range, work, isResult);
  }
}

exports.ReplayRecord = ReplayRecord;
