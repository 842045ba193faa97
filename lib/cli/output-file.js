'use strict';

// Keeps `cudajs build` from writing its result over one of its inputs.

const fs = require('node:fs');
const path = require('node:path');
const { IncludeScan } = require('../compiler/compile-includes');
const { makeRequest } = require('../compiler/compile-request');
const { isBuiltModule } = require('../compiler/module-format');
const { atOnce } = require('../util/pacing');

/** @param {string} file */
const statusOf = (file) => fs.statSync(file, { bigint: true, throwIfNoEntry: false });

/**
 * Symbolic and hard links give one file several paths, so the paths cannot be compared.
 * @param {string[]} paths two of them
 */
function isSameFile(...paths) {
  const [a, b] = paths.map(statusOf);
  if (!a && !b) return path.resolve(paths[0]) === path.resolve(paths[1]);
  return a?.dev === b?.dev && a?.ino === b?.ino;
}

/**
 * @param {string} out
 * @param {string} name
 */
function checkIsNotSource(out, name) {
  if (isSameFile(out, name)) throw new Error('--out must not be the source.');
}

/**
 * @param {string} out
 * @param {string} source
 * @param {Record<string, unknown>} options as for `buildModule`
 */
function checkIsNotHeader(out, source, options) {
  const status = statusOf(out);
  if (!status?.isFile()) return;
  const { files, hasMacroInclude } = atOnce(IncludeScan.of(makeRequest(source, options)));
  const header = [...files.keys()].find((file) => isSameFile(out, file));
  if (header) throw new Error(`--out must not be ${header}, which the source includes.`);
  if (hasMacroInclude && status.size > 0 && !isBuiltModule(fs.readFileSync(out))) {
    throw new Error(
      `--out must not be ${out}, which the source may include by a macro. Remove it first, or ` +
        'choose another name.',
    );
  }
}

exports.checkIsNotHeader = checkIsNotHeader;
exports.checkIsNotSource = checkIsNotSource;
