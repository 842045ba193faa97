'use strict';

// Spells a JavaScript value as the text of a macro, so that C reads the same value.

const { rangeError, typeError } = require('../util/check');

const INT64_LIMIT = 2n ** 63n;
const LITERAL_OR_COMMENT = /"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'|\/\*[^]*?\*\/|\/\/.*/g;

/**
 * C wraps an integer literal that passes 64 bits, so such a value is written as a double.
 * @param {string} label
 * @param {bigint} value
 */
function spellInteger(label, value) {
  if (value > -INT64_LIMIT && value < INT64_LIMIT) return String(value);
  // A literal has no sign, and this one's digits alone are too large for a signed type.
  if (value === -INT64_LIMIT) return `(${value + 1n}LL - 1)`;
  if (value > 0n && value < 2n * INT64_LIMIT) return `${value}ULL`;
  const double = Number(value);
  if (Number.isFinite(double) && BigInt(double) === value) return double.toExponential();
  throw rangeError(label, 'a value that a 64-bit integer or a double holds exactly', value);
}

/**
 * A macro has one line, on which a `//` comment would hide all that came after it.
 * @param {string} label
 * @param {string} text
 */
function onOneLine(label, text) {
  const line = text
    .replaceAll('\\\n', '')
    .replace(LITERAL_OR_COMMENT, (found) => (found.startsWith('//') ? '' : found))
    .replaceAll('\n', ' ');
  if (/\\\s*$|\/\*/.test(line.replace(LITERAL_OR_COMMENT, '_'))) {
    throw rangeError(label, 'text that does not end in a backslash or an open comment', text);
  }
  return line;
}

/**
 * @param {string} label
 * @param {unknown} value
 */
function spellDefine(label, value) {
  if (typeof value === 'string') return onOneLine(label, value);
  // String() would round the last digits of a whole number past 2^53.
  if (typeof value === 'boolean' || typeof value === 'bigint' || Number.isInteger(value)) {
    return spellInteger(label, BigInt(/** @type {boolean | bigint | number} */ (value)));
  }
  if (Number.isFinite(value)) return String(value);
  throw typeError(label, 'a string, a finite number or a boolean', value);
}

exports.spellDefine = spellDefine;
