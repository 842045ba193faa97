'use strict';

// What a program can ask about element types.

const { DTYPES, check, checkType } = require('../../internal');
const { findOperand } = require('./tensor');
const { commonType, promoted, typeBeside } = require('./types');

const { checkChoice, typeError } = check;

/** @import { DType } from '../../internal' */

/** @type {Record<string, [fractionBits: number, highestExponent: number]>} */
const FORMATS = { float16: [10, 15], bfloat16: [7, 127], float32: [23, 127], float64: [52, 1023] };

/** @type {Record<string, (type: DType) => boolean>} */
const KINDS = {
  bool: () => false,
  'signed integer': ({ isFloat, isUnsigned }) => !isFloat && !isUnsigned,
  'unsigned integer': ({ isUnsigned }) => isUnsigned,
  integral: ({ isFloat }) => !isFloat,
  'real floating': ({ isFloat }) => isFloat,
  'complex floating': () => false,
  numeric: () => true,
};

/** @param {unknown} value a type, or a tensor of one */
const typeOf = (value) => findOperand(value)?.contents.type ?? checkType(value);

/** @param {unknown} given */
function finfo(given) {
  const { name, bytes } = typeOf(given);
  const [fractionBits, exponent] = checkChoice('type', name, FORMATS);
  const eps = 2 ** -fractionBits;
  const max = (2 - eps) * 2 ** exponent;
  return { bits: 8 * bytes, eps, max, min: -max, smallestNormal: 2 ** (1 - exponent), dtype: name };
}

/** @param {unknown} given */
function iinfo(given) {
  const { name, bytes, isFloat, isUnsigned, isBigInt } = typeOf(given);
  if (isFloat) throw typeError('type', 'an integer type', name);
  const end = 1n << BigInt(8 * bytes - Number(!isUnsigned));
  const [min, max] = [isUnsigned ? 0n : -end, end - 1n].map((each) =>
    isBigInt ? each : Number(each),
  );
  return { bits: 8 * bytes, max, min, dtype: name };
}

/** @type {(type: unknown, kind: unknown) => boolean} */
function isdtype(given, kind) {
  const type = typeOf(given);
  /** @param {unknown} each */
  const isOf = (each) =>
    typeof each === 'string' && !Object.hasOwn(DTYPES, each)
      ? checkChoice('kind', each, KINDS)(type)
      : checkType(each) === type;
  return Array.from(Array.isArray(kind) ? kind : [kind], isOf).includes(true);
}

/** @type {(from: unknown, to: unknown) => boolean} */
const canCast = (from, to) => promoted(typeOf(from), checkType(to)) === checkType(to);

/** @param {unknown[]} operands */
function resultType(...operands) {
  const isScalar = (/** @type {unknown} */ each) =>
    typeof each === 'number' || typeof each === 'bigint';
  const types = operands.filter((each) => !isScalar(each)).map(typeOf);
  if (types.length === 0) throw new TypeError('At least one operand must be a type or a tensor');
  return typeBeside(commonType(types), operands).name;
}

exports.canCast = canCast;
exports.finfo = finfo;
exports.iinfo = iinfo;
exports.isdtype = isdtype;
exports.resultType = resultType;
