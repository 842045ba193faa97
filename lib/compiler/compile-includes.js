'use strict';

// NVRTC cannot list what a source includes, so this finds every file of the user's that it might:
// in each branch of each #if, and in every folder that has the name.

const fs = require('node:fs');
const path = require('node:path');

/** @import { Request } from './compile-request' */

const INCLUDE = /(?:#\s*include(?:_next)?\b|__has_include\s*\()\s*(?:"([^"\n]+)"|<([^>\n]+)>)?/g;
const FOLDER_FLAG = /^(?:-I|--include-path)[= ]?(.*)/;
const FILE_FLAG = /^(?:-include|--pre-include)[= ]?(.*)/;

/** @param {string} file */
function readIfThere(file) {
  try {
    return fs.readFileSync(file, 'latin1');
  } catch {
    return undefined;
  }
}

/**
 * @param {Request} request
 * @returns {Map<string, string> | undefined} their contents by path, or undefined if a macro or a
 *   flag hides which files are meant
 */
function readIncludes({ source, name, headers, flags }) {
  /** @param {RegExp} pattern */
  const valuesOf = (pattern) => flags.flatMap((flag) => pattern.exec(flag)?.[1] ?? []);
  const [folders, preIncluded] = [valuesOf(FOLDER_FLAG), valuesOf(FILE_FLAG)];
  if (folders.includes('') || preIncluded.includes('')) return undefined;

  /** @type {Map<string, string>} */
  const files = new Map();
  const main = source + preIncluded.map((file) => `\n#include "${file}"`).join('');
  const pending = [[name, main], ...headers];
  for (const [including, text] of pending) {
    for (const [, quoted, bracketed] of text.matchAll(INCLUDE)) {
      if (!quoted && !bracketed) return undefined;
      for (const folder of [path.dirname(including), path.dirname(name), ...folders]) {
        const file = path.resolve(folder, quoted ?? bracketed);
        const contents = files.has(file) ? undefined : readIfThere(file);
        if (contents === undefined) continue;
        files.set(file, contents);
        pending.push([file, contents]);
      }
    }
  }
  return files;
}

exports.readIncludes = readIncludes;
