'use strict';

// Checks of the operators' arguments, in which each tensor has become a Region.

const { check } = require('../../../internal');
const { Region } = require('../planning/region');
const { isSameShape, show } = require('../shapes');

const { checkBoolean, rangeError, typeError } = check;

/** @import { DType } from '../../../internal' */
/** @import { Call } from '../planning/call' */

/** @type {(name: string, value: unknown) => Region} */
function checkTensor(name, value) {
  if (value instanceof Region) return value;
  throw typeError(name, 'a Tensor or a CUDAArray', value);
}

/** @type {(name: string, list: unknown) => Region[]} */
function checkTensors(name, list) {
  if (!Array.isArray(list) || list.length === 0)
    throw typeError(name, 'an array of one or more', list);
  return list.map((tensor, i) => checkTensor(`${name}[${i}]`, tensor));
}

/** @type {(name: string, value: unknown) => Region} */
function checkMask(name, value) {
  const mask = checkTensor(name, value);
  if (mask.type.bytes === 1) return mask;
  throw new TypeError(`${name} must hold bytes, as comparisons give, but is ${mask}`);
}

/** @param {Region[]} tensors */
function checkSameType(tensors) {
  const other = tensors.find(({ type }) => type !== tensors[0].type);
  if (other) throw new TypeError(`The types of ${tensors[0]} and ${other} differ. Use cast()`);
}

/** @type {(wantsFloat: boolean) => (name: string, value: unknown) => Region} */
const checkKind = (wantsFloat) => (name, value) => {
  const tensor = checkTensor(name, value);
  if (tensor.type.isFloat === wantsFloat) return tensor;
  throw new TypeError(`${name} must hold ${wantsFloat ? 'floats' : 'integers'}, but is ${tensor}`);
};
const checkFloats = checkKind(true);
const checkIntegers = checkKind(false);

/** @type {(given: unknown, x: Region, shape: readonly number[]) => Region} */
function checkGradient(given, x, shape) {
  const grad = checkTensor('grad', given);
  checkSameType([x, grad]);
  if (isSameShape(grad.shape, shape)) return grad;
  throw new RangeError(
    `grad must have the result's shape ${show(shape)}, but has ${show(grad.shape)}`,
  );
}

/** @type {(name: string, value: unknown, least?: number, most?: number) => number} */
function checkReal(name, value, least = -Infinity, most = Infinity) {
  if (typeof value !== 'number') throw typeError(name, 'a number', value);
  if (Number.isFinite(value) && value >= least && value <= most) return value;
  throw rangeError(name, `finite, and from ${least} to ${most}`, value);
}

/** @type {(call: Call, name: string) => boolean} reads an option that is false unless it is given */
const checkFlag = ({ options }, name) =>
  options[name] !== undefined && checkBoolean(name, options[name]);

/** @type {(type: DType, scalar: number | bigint) => boolean} */
function canHold(type, scalar) {
  if (type.isFloat) return true;
  const end = 2 ** (8 * type.bytes - (type.isUnsigned ? 0 : 1));
  const isWhole = typeof scalar === 'bigint' || Number.isInteger(scalar);
  return isWhole && scalar < end && scalar >= (type.isUnsigned ? 0 : -end);
}

/** @type {(scalar: number | bigint, type: DType, name?: string) => number | bigint} */
function checkScalar(scalar, type, name) {
  if (canHold(type, scalar)) return scalar;
  if (name) throw rangeError(name, `a value of ${type.name}`, scalar);
  throw rangeError(`A scalar beside ${type.name}`, 'a value of that type', scalar);
}

exports.canHold = canHold;
exports.checkFlag = checkFlag;
exports.checkFloats = checkFloats;
exports.checkGradient = checkGradient;
exports.checkIntegers = checkIntegers;
exports.checkMask = checkMask;
exports.checkReal = checkReal;
exports.checkSameType = checkSameType;
exports.checkScalar = checkScalar;
exports.checkTensor = checkTensor;
exports.checkTensors = checkTensors;
