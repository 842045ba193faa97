'use strict';

// Where our kernels report a failed check: host memory that a wait can read with no call to the
// GPU. fault.cuh writes it.

const { Uint8Buffer } = require('../array/array-types');
const { PinnedMemory } = require('../memory/buffer');
const { afterWaits } = require('../util/error');
const { unscoped } = require('../native/lifetime');

/** @typedef {(value: number, length: number) => Error | string} Explain a text is a RangeError's */

const RECORD_BYTES = 16;
const SITE_BITS = 24;

/**
 * Every check that this thread knows of, by its number. Zero is for none.
 * @type {(Explain | undefined)[]}
 */
const sites = [undefined];
/** @type {Map<number, { array: { disposed: boolean }, words: Uint32Array }>} */
const records = new Map();

function throwReported() {
  for (const { words } of records.values()) {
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
function registerFaults(added) {
  const first = sites.length;
  if (first + added.length > 2 ** SITE_BITS) {
    throw new RangeError('Too many kernels have been compiled. Make each once, and keep it');
  }
  for (const explain of added) sites.push(explain);
  return first;
}

/**
 * The last two arguments of a kernel that reports.
 * @param {number} device
 * @param {number} site
 */
function faultArguments(device, site) {
  const known = records.get(device)?.array;
  if (known && !known.disposed) return [known, site];
  const memory = unscoped(() => new PinnedMemory(RECORD_BYTES, { device }));
  const array = unscoped(() => new Uint8Buffer(memory));
  const words = new Uint32Array(/** @type {ArrayBuffer} */ (memory.arrayBuffer));
  records.set(device, { array, words });
  afterWaits(throwReported);
  return [array, site];
}

exports.faultArguments = faultArguments;
exports.registerFaults = registerFaults;
