'use strict';

// Writes numbers as NumPy does by default: all to one width, with their points in line, and with the
// fewest digits that tell each from its type's other values.

const { roundedTo } = require('./types');

/** @import { DType } from '../../internal' */

/** The most digits after the point. */
const PRECISION = 8;
/** Exponents are used for magnitudes below this, or further apart than this. */
const [LEAST_PLAIN, WIDEST_RATIO] = [1e-4, 1000];
/**
 * They are also used from these on, by the type's size, since it would soon run out of digits.
 * @type {Record<number, number>}
 */
const PLAIN_LIMITS = { 2: 1e3, 4: 1e6, 8: 1e8 };
/** Enough digits to tell a tie from a value that is only near one. */
const EXACT_DIGITS = 40;

/**
 * As `toExponential`, but a tie goes to the even digit.
 * @param {number} size not negative
 * @param {number} places
 */
function toExponential(size, places) {
  const [digits, exponent] = size.toExponential(EXACT_DIGITS).split('e');
  const [kept, rest] = [digits.slice(0, places + 2), digits.slice(places + 2)];
  const roundsDown = /^50*$/.test(rest) && /[02468]\.?$/.test(kept);
  return roundsDown ? `${kept.replace(/\.$/, '')}e${exponent}` : size.toExponential(places);
}

/**
 * The first rounding, from `least` places to `most`, that stands for the same value of the type.
 * @type {(size: number, type: DType, least: number, most: number) => number}
 */
function shortest(size, type, least, most) {
  for (let places = least; ; places++) {
    const text = toExponential(size, places);
    if (places >= most || roundedTo(type, Number(text)) === size) return Number(text);
    // A power of two is further from the value above it than from the one below.
    const [digits, exponent] = text.replace('.', '').split('e');
    const above = Number(`${BigInt(digits) + 1n}e${Number(exponent) - places}`);
    if (roundedTo(type, above) === size) return above;
  }
}

/** @param {string[]} texts */
const widthOf = (texts) => Math.max(0, ...texts.map(({ length }) => length));

/** @param {number} value */
const signOf = (value) => (value < 0 || Object.is(value, -0) ? '-' : '');

/** @type {(values: number[], type: DType) => string[]} */
function plainly(values, type) {
  const parts = values.map((value) => {
    const size = Math.abs(value);
    const exponent = Number(size.toExponential().split('e')[1]);
    return `${shortest(size, type, Math.max(exponent, 0), exponent + PRECISION)}.`.split('.');
  });
  const width = widthOf(parts.map(([, fraction]) => fraction));
  return parts.map(
    ([whole, fraction], i) => `${signOf(values[i])}${whole}.${fraction.padEnd(width)}`,
  );
}

/** @type {(values: number[], type: DType) => string[]} */
function withExponents(values, type) {
  const sizes = values.map(Math.abs);
  const shorts = sizes.map((size) => shortest(size, type, 0, PRECISION).toExponential());
  const fractions = shorts.map((text) => /\.(\d+)/.exec(text)?.[1] ?? '');
  const places = widthOf(fractions);
  const parts = sizes.map((size, i) =>
    (fractions[i].length === places ? shorts[i] : toExponential(size, places)).split(/(?<=e[+-])/),
  );
  const width = Math.max(widthOf(parts.map(([, exponent]) => exponent)), 2);
  return parts.map(
    ([digits, exponent], i) =>
      signOf(values[i]) + digits.replace(/^(\d)e/, '$1.e') + exponent.padStart(width, '0'),
  );
}

/** @type {(values: number[], type: DType) => string[]} */
function formatFloats(values, type) {
  const finite = values.filter(Number.isFinite);
  const sizes = finite.filter((value) => value !== 0).map(Math.abs);
  const [least, most] = [Math.min(...sizes), Math.max(0, ...sizes)];
  const needsExponents =
    most >= PLAIN_LIMITS[type.bytes] ||
    least < roundedTo(type, LEAST_PLAIN) ||
    roundedTo(type, most / least) > WIDEST_RATIO;
  const texts = (needsExponents ? withExponents : plainly)(finite, type);
  let next = 0;
  return values.map((value) => {
    if (Number.isFinite(value)) return texts[next++];
    return Number.isNaN(value) ? 'nan' : `${signOf(value)}inf`;
  });
}

/**
 * @param {any[]} values
 * @param {DType} type
 */
function formatNumbers(values, type) {
  const texts = type.isFloat ? formatFloats(values, type) : values.map(String);
  const width = widthOf(texts);
  return texts.map((text) => text.padStart(width));
}

exports.formatNumbers = formatNumbers;
