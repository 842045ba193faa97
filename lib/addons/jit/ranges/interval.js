'use strict';

// Arithmetic on ranges. Their ends are worked out in float64, as the values themselves are, and
// rounding keeps order, so the ends bound JavaScript's own results.

/** @import { Range } from '../ir' */

const SAFE = Number.MAX_SAFE_INTEGER;

/**
 * The only range that also holds NaN.
 * @type {Range}
 */
const ANY = [-Infinity, Infinity];

/** @param {Range} range */
const isAny = ([least, most]) => least === -Infinity && most === Infinity;

/** @param {Range} range */
const magnitude = ([least, most]) => Math.max(-least, most, 0);

/**
 * Whether every integer in it is exact in float64.
 * @param {Range} range
 */
const isSafe = (range) => magnitude(range) <= SAFE;

/** @param {Range} range */
const isBounded = (range) => magnitude(range) < Infinity;

/** @type {(outer: Range, inner: Range) => boolean} */
const contains = (outer, inner) => outer[0] <= inner[0] && inner[1] <= outer[1];

/** @type {(...values: number[]) => Range} */
const spanning = (...values) =>
  values.some(Number.isNaN) ? ANY : [Math.min(...values), Math.max(...values)];

/** @type {(a: Range, b: Range) => Range} */
const union = (a, b) => [Math.min(a[0], b[0]), Math.max(a[1], b[1])];

/**
 * Where two ranges have nothing in common the code cannot run, and any answer is right.
 * @type {(a: Range, b: Range) => Range}
 */
function intersection(a, b) {
  const [least, most] = [Math.max(a[0], b[0]), Math.min(a[1], b[1])];
  return least <= most ? [least, most] : [0, 0];
}

/** @type {(range: Range) => Range} */
const negate = ([least, most]) => [-most, -least];

/** @type {(a: Range, b: Range) => Range} */
const add = (a, b) => spanning(a[0] + b[0], a[1] + b[1]);

/** @type {(a: Range, b: Range) => Range} */
const multiply = (a, b) =>
  isBounded(a) && isBounded(b) ? spanning(a[0] * b[0], a[0] * b[1], a[1] * b[0], a[1] * b[1]) : ANY;

/** @type {(a: Range, b: Range) => Range} */
const divide = (a, b) =>
  isBounded(a) && (b[0] > 0 || b[1] < 0)
    ? spanning(a[0] / b[0], a[0] / b[1], a[1] / b[0], a[1] / b[1])
    : ANY;

/**
 * The integers of some bits.
 * @type {(bits: number, isUnsigned?: boolean) => Range}
 */
const ofBits = (bits, isUnsigned = false) =>
  isUnsigned ? [0, 2 ** bits - 1] : [-(2 ** (bits - 1)), 2 ** (bits - 1) - 1];

module.exports = {
  ANY,
  SAFE,
  add,
  contains,
  divide,
  intersection,
  isAny,
  isBounded,
  isSafe,
  magnitude,
  multiply,
  negate,
  ofBits,
  spanning,
  union,
};
