'use strict';

// A kernel cannot throw, so one whose check fails writes a report into pinned memory, which can be
// read with no call to the GPU. Every wait and every read ends by calling throwIfReported().

/** @typedef {(value: number, length: number) => Error | string} Explain a text is a RangeError's */

/** The layout of Report in kernel/report.cuh. */
const REPORT_BYTES = 16;
const SITE_BITS = 24;

/**
 * Every check that this thread knows of, by its number. Zero is for none.
 * @type {(Explain | undefined)[]}
 */
const sites = [undefined];
/**
 * The memory that each device's kernels report to.
 * @type {Map<number, { array: { disposed: boolean }, words: Uint32Array }>}
 */
const reports = new Map();

function throwIfReported() {
  for (const { words } of reports.values()) {
    const explain = sites[words[2] % 2 ** SITE_BITS];
    if (!explain) continue;
    const [value] = new Float64Array(words.buffer);
    const problem = explain(value, words[3] * 2 ** (32 - SITE_BITS) + (words[2] >>> SITE_BITS));
    words.fill(0);
    const error = typeof problem === 'string' ? new RangeError(problem) : problem;
    throw Object.assign(error, { code: 'ERR_CUDAJS_KERNEL' });
  }
}

/**
 * @param {Explain[]} added
 * @returns {number} the number of the first
 */
function registerChecks(added) {
  const first = sites.length;
  if (first + added.length > 2 ** SITE_BITS) {
    throw new RangeError('Too many kernels have been compiled. Make each once, and keep it');
  }
  for (const explain of added) sites.push(explain);
  return first;
}

exports.REPORT_BYTES = REPORT_BYTES;
exports.registerChecks = registerChecks;
exports.reports = reports;
exports.throwIfReported = throwIfReported;
