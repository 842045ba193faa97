'use strict';

// The winners of tuning, on disk. docs/loop-nests.md describes the format.

const { createHash } = require('node:crypto');
const { cacheFile } = require('../../../internal');
const { MAX_STORED_STEPS, MAX_TUNING_DEPTH, MAX_TUNING_LENGTH } = require('../limits');

/** @import { Step } from './schedule' */
/** @typedef {NonNullable<ReturnType<typeof cacheFile>>} CacheFile */
/** @typedef {{ steps: Step[], milliseconds: number, budget: number, isComplete: boolean }} Winner */

const FORMAT_VERSION = 1;

/**
 * @param {unknown} identity all that the winner depends on
 * @returns {CacheFile | undefined} undefined if the cache is off
 */
function fileFor(identity) {
  const text = JSON.stringify(identity, (_, value) =>
    typeof value === 'bigint' ? `${value}n` : value,
  );
  const hash = createHash('sha256').update(text).digest('hex');
  return cacheFile(`tuning-${FORMAT_VERSION}-${hash}.json`);
}

/** @type {(value: unknown, levels: number) => boolean} */
const isShallow = (value, levels) =>
  typeof value !== 'object' ||
  value === null ||
  (levels > 0 && Object.values(value).every((item) => isShallow(item, levels - 1)));

/** @type {(stored: any) => boolean} */
const isWinner = (stored) =>
  stored?.version === FORMAT_VERSION &&
  typeof stored.budget === 'number' &&
  typeof stored.isComplete === 'boolean' &&
  Array.isArray(stored.steps) &&
  stored.steps.length <= MAX_STORED_STEPS &&
  stored.steps.every(Array.isArray) &&
  isShallow(stored, MAX_TUNING_DEPTH);

/**
 * A file that is damaged, or passes a limit, counts as missing. Schedule checks the steps.
 * @type {(file: CacheFile) => Winner | undefined}
 */
function readWinner(file) {
  const text = file.read();
  if (text === undefined || text.length > MAX_TUNING_LENGTH) return undefined;
  try {
    const stored = JSON.parse(text.trim());
    return isWinner(stored) ? stored : undefined;
  } catch {
    return undefined;
  }
}

/** @type {(file: CacheFile, winner: Winner) => void} */
const writeWinner = (file, winner) =>
  file.write(`${JSON.stringify({ version: FORMAT_VERSION, ...winner })}\n`);

exports.fileFor = fileFor;
exports.readWinner = readWinner;
exports.writeWinner = writeWinner;
