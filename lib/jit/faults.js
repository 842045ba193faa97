'use strict';

// Where kernels report a failed check: host memory that a wait can read with no call to the GPU.

const { PinnedMemory } = require('../buffer');
const { unscoped } = require('../lifetime');
const { Uint8Buffer } = require('../array-types');
const { afterWaits } = require('../late-errors');

/** @import { Site } from './ir' */

const RECORD_BYTES = 16;
const SITE_BITS = 24;

/**
 * Every check that this thread has compiled, by its number. Zero is for none.
 * @type {(Site | undefined)[]}
 */
const sites = [undefined];
/** @type {Map<number, { array: object, words: Uint32Array }>} */
const records = new Map();

function throwReported() {
  for (const { words } of records.values()) {
    const site = sites[words[2] % 2 ** SITE_BITS];
    if (!site) continue;
    const [value] = new Float64Array(words.buffer);
    const length = words[3] * 2 ** (32 - SITE_BITS) + (words[2] >>> SITE_BITS);
    words.fill(0);
    throw site.source.error(
      site.node,
      RangeError,
      site.describe(value, length),
      'ERR_CUDAJS_KERNEL',
    );
  }
}

/**
 * @param {Site[]} added
 * @returns {number} the number of the first
 */
function registerSites(added) {
  const first = sites.length;
  if (first + added.length > 2 ** SITE_BITS) {
    throw new RangeError('Too many kernels have been compiled. Make each once, and keep it');
  }
  for (const site of added) sites.push(site);
  return first;
}

/** @param {number} device */
function recordOn(device) {
  const known = /** @type {InstanceType<typeof Uint8Buffer> | undefined} */ (
    records.get(device)?.array
  );
  if (known && !known.disposed) return known;
  const memory = unscoped(() => new PinnedMemory(RECORD_BYTES, { device }));
  const array = unscoped(() => new Uint8Buffer(memory));
  records.set(device, {
    array,
    words: new Uint32Array(/** @type {ArrayBuffer} */ (memory.arrayBuffer)),
  });
  afterWaits(throwReported);
  return array;
}

exports.recordOn = recordOn;
exports.registerSites = registerSites;
