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
exports.roundedTo = roundedTo;
exports.summed = summed;
exports.typeNames = typeNames;
exports.widened = widened;
exports.wordOf = wordOf;
exports.writeWord = writeWord;
