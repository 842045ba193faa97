'use strict';

// Turns a frame's `meta` into the JSON that travels, within the protocol's limits.

const { isTypedArray } = require('node:util').types;
const { isObject, rangeError, typeError } = require('../util/check');
const { MAX_META_BYTES, MAX_META_DEPTH } = require('./wire');

const EXPECTED = 'a value that JSON can hold';

/** @param {number | string} bytes */
const sizeError = (bytes) =>
  new RangeError(`meta's JSON must be at most ${MAX_META_BYTES} bytes long, but got ${bytes}`);

/**
 * Makes a replacer that changes nothing, and stops JSON.stringify as soon as a limit is passed.
 * Left alone, that would overflow the stack, or write gigabytes before they could be measured.
 * @returns {(this: unknown, key: string, value: unknown) => unknown}
 */
function makeGuard() {
  /** @type {unknown[]} */
  const ancestors = [];
  let leastBytes = 0;
  return function guard(key, value) {
    while (ancestors.length > 0 && ancestors.at(-1) !== this) ancestors.pop();
    if (typeof value === 'bigint') throw typeError('meta', EXPECTED, value);

    const isElement = Array.isArray(this);
    const isLeftOut =
      value === undefined || typeof value === 'function' || typeof value === 'symbol';
    if (isLeftOut && !isElement) return value;
    leastBytes += 1 + (isElement ? 0 : key.length) + (typeof value === 'string' ? value.length : 0);
    // All of a typed array's keys are listed before the first of its elements comes here.
    if (leastBytes + (isTypedArray(value) ? value.length : 0) > MAX_META_BYTES) {
      throw sizeError('more');
    }

    if (!isObject(value)) return value;
    if (ancestors.includes(value)) {
      throw new TypeError(`meta must be ${EXPECTED}, but it is circular at '${key}'`);
    }
    if (ancestors.push(value) > MAX_META_DEPTH) {
      throw rangeError("meta's depth", `at most ${MAX_META_DEPTH}`, ancestors.length);
    }
    return value;
  };
}

/**
 * @param {unknown} meta
 * @returns {string | undefined} its JSON as it is now, since the frame is announced later
 */
function checkMeta(meta) {
  if (meta === undefined) return undefined;
  const json = JSON.stringify(meta, makeGuard());
  if (json === undefined) throw typeError('meta', EXPECTED, meta);
  const bytes = Buffer.byteLength(json);
  if (bytes > MAX_META_BYTES) throw sizeError(bytes);
  return json;
}

exports.checkMeta = checkMeta;
