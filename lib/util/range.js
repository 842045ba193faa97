'use strict';

// Indices and lengths, converted as TypedArray converts them.

const { checkInteger, rangeError } = require('./check');

/**
 * @param {any} value
 * @returns {number} an integer or an infinity
 */
function toInteger(value) {
  return Math.trunc(+value) || 0;
}

/**
 * @param {string} name
 * @param {unknown} value
 */
function toIndex(name, value) {
  const index = toInteger(value);
  if (index < 0 || index > Number.MAX_SAFE_INTEGER) {
    throw rangeError(name, 'from 0 to 2^53 - 1', value);
  }
  return index;
}

/**
 * Counts a negative index from the end, and clamps the result to `length`.
 * @param {number} length
 * @param {unknown} value
 */
function clampIndex(length, value, fallback = 0) {
  if (value === undefined) return fallback;
  const index = toInteger(value);
  return index < 0 ? Math.max(length + index, 0) : Math.min(index, length);
}

/**
 * @param {number} length
 * @param {unknown} [begin]
 * @param {unknown} [end]
 * @returns {[begin: number, end: number]}
 */
function clampRange(length, begin, end) {
  checkInteger('length', length);
  const first = clampIndex(length, begin);
  return [first, Math.max(first, clampIndex(length, end, length))];
}

exports.clampIndex = clampIndex;
exports.clampRange = clampRange;
exports.toIndex = toIndex;
exports.toInteger = toInteger;
