'use strict';

// C's names for types, and its spelling of values.

/** @import { DType } from '../../../internal' */
/** @import { Primitive, Type } from '../ir' */

/** @type {Record<Type, string>} */
const VALUE_TYPES = {
  boolean: 'bool',
  integer: 'Int',
  number: 'double',
  float32: 'float',
  float64: 'double',
  bigint: 'BigInt',
};

/** @param {DType} dtype one of 16-bit floats */
const smallFloatName = (dtype) => (dtype.name === 'float16' ? 'half' : 'bfloat16');

/**
 * The fewest digits that give a float32 back.
 * @param {number} value
 */
function shortestSingle(value) {
  for (let digits = 1; digits < 9; digits++) {
    const short = Number(value.toPrecision(digits));
    if (Math.fround(short) === value) return short;
  }
  return Number(value.toPrecision(9));
}

/** @type {(value: Primitive, type: Type) => string} */
function literal(value, type) {
  if (typeof value === 'boolean' || type === 'integer') return String(value);
  if (typeof value === 'bigint') {
    if (value > -(2n ** 63n) && value < 2n ** 63n) return `(BigInt)${value}`;
    const halves = [value >> 64n, value].map(
      (half) => `0x${BigInt.asUintN(64, half).toString(16)}`,
    );
    return `js::bigint(${halves.join(', ')})`;
  }
  const sign = value < 0 || Object.is(value, -0) ? '-' : '';
  const size = Math.abs(value);
  if (!Number.isFinite(size)) return `${sign}(${VALUE_TYPES[type]})${size ? 'INFINITY' : 'NAN'}`;
  const digits = String(type === 'float32' ? shortestSingle(size) : size);
  return `${sign}${digits}${/[.e]/.test(digits) ? '' : '.0'}${type === 'float32' ? 'f' : ''}`;
}

/** Gives things C names. None is a keyword or a macro, since those do not end in _ or _2. */
class Names {
  /** @type {Map<object, string>} */
  #given = new Map();
  /** @type {Map<string, number>} */
  #counts = new Map();

  /** @param {{ name: string }} thing */
  of(thing) {
    const known = this.#given.get(thing);
    if (known) return known;
    const stem = thing.name.replace(/^[^A-Za-z]+|[^A-Za-z\d]/g, '').slice(0, 64) || 'v';
    const count = (this.#counts.get(stem) ?? 0) + 1;
    const name = `${stem}_${count > 1 ? count : ''}`;
    this.#counts.set(stem, count);
    this.#given.set(thing, name);
    return name;
  }

  /** @param {object} thing */
  forget(thing) {
    this.#given.delete(thing);
  }
}

exports.Names = Names;
exports.VALUE_TYPES = VALUE_TYPES;
exports.literal = literal;
exports.smallFloatName = smallFloatName;
