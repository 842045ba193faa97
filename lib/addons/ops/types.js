'use strict';

// The element types as the operators see them.

const { DTYPES } = require('../../internal');

/** @import { DType } from '../../internal' */

/** @type {Record<string, string | undefined>} */
const OWN_NAMES = { uint8clamped: 'Clamped', float16: 'Half', bfloat16: 'BFloat16' };

/** @param {DType} type */
const cName = (type) => OWN_NAMES[type.name] ?? type.cName;

/** @type {(type: DType) => DType} the type in which its elements are worked on */
const widened = (type) =>
  type.codec ? DTYPES.float32 : type === DTYPES.uint8clamped ? DTYPES.int32 : type;

/** @type {(type: DType) => DType} that of a sum's result */
const summed = (type) => (type.isFloat ? type : type.isUnsigned ? DTYPES.uint64 : DTYPES.int64);

/** @type {(kind: string, bytes: number) => DType} */
const typeOfSize = (kind, bytes) => Object(DTYPES)[`${kind}${8 * bytes}`] ?? DTYPES.float64;

/**
 * The least type that holds the values of both, as NumPy has it. Where none does, it is float64.
 * @type {(a: DType, b: DType) => DType}
 */
function promoted(a, b) {
  if (a === b) return a;
  if (a.isFloat && b.isFloat) return typeOfSize('float', Math.max(a.bytes, b.bytes, 4));
  if (!a.isFloat && !b.isFloat && a.isUnsigned === b.isUnsigned)
    return typeOfSize(a.isUnsigned ? 'uint' : 'int', Math.max(a.bytes, b.bytes));
  // A float or a signed integer needs twice the bytes of the other type.
  const [wider, other] = a.isFloat || (!b.isFloat && b.isUnsigned) ? [a, b] : [b, a];
  if (wider.bytes > other.bytes) return wider;
  return typeOfSize(wider.isFloat ? 'float' : 'int', 2 * other.bytes);
}

/**
 * The same for several. Floats go first, since two integer types may need less than their common one.
 * @param {DType[]} types
 */
const commonType = (types) =>
  types.toSorted((a, b) => Number(b.isFloat) - Number(a.isFloat)).reduce(promoted);

/** @type {(type: DType) => DType} that of a result that need not be whole */
const realType = (type) => (type.isFloat ? type : DTYPES.float64);

/**
 * For kernels that only move elements, and so serve every type of one size.
 * @param {DType} type
 */
const bitsName = ({ bytes }) => `Bits<${bytes}>`;

/**
 * The arguments of a template that takes the type to work in, and the stored one.
 * @param {DType} type
 */
const typeNames = (type) => `${cName(widened(type))}, ${cName(type)}`;

/** @type {(type: DType, value: number) => number} the nearest value of a float type */
const roundedTo = (type, value) => type.decodeOne(type.encodeOne(value)[0]);

const word = new DataView(new ArrayBuffer(8));

/**
 * Writes a value of a type that is worked in, as the 64 bits of a kernel's parameter.
 * @type {(target: DataView, at: number, type: DType, value: number | bigint) => void}
 */
function writeWord(target, at, type, value) {
  if (type === DTYPES.float32) {
    target.setFloat32(at, Number(value), true);
  } else if (type === DTYPES.float64) {
    target.setFloat64(at, Number(value), true);
  } else if (type.bytes < 8) {
    target.setInt32(at, Number(value), true);
  } else {
    target.setBigUint64(at, BigInt(value), true);
  }
}

/** @type {(type: DType, value: number | bigint) => number | bigint} the same, for a constant */
function wordOf(type, value) {
  writeWord(word, 0, type, value);
  return type.bytes < 8 ? word.getUint32(0, true) : word.getBigUint64(0, true);
}

exports.bitsName = bitsName;
exports.cName = cName;
exports.commonType = commonType;
exports.promoted = promoted;
exports.realType = realType;
exports.roundedTo = roundedTo;
exports.summed = summed;
exports.typeNames = typeNames;
exports.widened = widened;
exports.wordOf = wordOf;
exports.writeWord = writeWord;
