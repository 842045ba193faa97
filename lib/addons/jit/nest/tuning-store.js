'use strict';

// The winners of tuning, on disk. docs/loop-nests.md describes the format.

const { createHash } = require('node:crypto');
const fs = require('node:fs');
const path = require('node:path');
const { cacheFolder, orNothing, writeAtomically } = require('../../../compiler/compile-cache');

/** @import { Step } from './schedule' */
/** @typedef {{ steps: Step[], milliseconds: number, budget: number, isComplete: boolean }} Winner */

const FORMAT_VERSION = 1;

/**
 * @param {unknown} identity all that the winner depends on
 * @returns {string | undefined} undefined if the cache is off
 */
function fileFor(identity) {
  const text = JSON.stringify(identity, (_, value) =>
    typeof value === 'bigint' ? `${value}n` : value,
  );
  const folder = cacheFolder();
  return (
    folder &&
    path.join(
      folder,
      `tuning-${FORMAT_VERSION}-${createHash('sha256').update(text).digest('hex')}.json`,
    )
  );
}

/** @type {(file: string) => Winner | undefined} */
function readWinner(file) {
  const stored = orNothing(() => JSON.parse(fs.readFileSync(file, 'utf8').trim()));
  return stored?.version === FORMAT_VERSION && Array.isArray(stored.steps) ? stored : undefined;
}

/** @type {(file: string, winner: Winner) => void} */
const writeWinner = (file, winner) =>
  writeAtomically(file, `${JSON.stringify({ version: FORMAT_VERSION, ...winner })}\n`);

exports.fileFor = fileFor;
exports.readWinner = readWinner;
exports.writeWinner = writeWinner;
