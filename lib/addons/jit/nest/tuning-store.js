'use strict';

// The winners of tuning, on disk. docs/loop-nests.md describes the format.

const { createHash } = require('node:crypto');
const { cacheFile } = require('../../../internal');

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

/** @type {(file: CacheFile) => Winner | undefined} */
function readWinner(file) {
  try {
    const stored = JSON.parse(file.read()?.trim() ?? 'null');
    return stored?.version === FORMAT_VERSION && Array.isArray(stored.steps) ? stored : undefined;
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
