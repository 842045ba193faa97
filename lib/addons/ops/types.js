'use strict';

// The element types as the operators see them.

const { DTYPES, check } = require('../../internal');
const { isSameShape, show } = require('./shapes');
const { checkTensor, typeOf } = require('./tensor');

const { rangeError, typeError } = check;

/** @import { DType } from '../../internal' */
/** @import { Tensor } from './tensor' */

/** @param {DType} type */
const cName = (type) => (type === DTYPES.uint8clamped ? 'Clamped' : type.cName);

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
 * @param {Tensor} tensor
 */
const typeNames = (tensor) => `${cName(widened(typeOf(tensor)))}, ${cName(typeOf(tensor))}`;

/** @param {Tensor} tensor */
const describeTensor = ({ dtype, shape }) => `${dtype} ${show(shape)}`;

/** @param {Tensor[]} tensors */
function checkSameType(tensors) {
  const other = tensors.find(({ dtype }) => dtype !== tensors[0].dtype);
  if (other)
    throw new TypeError(
      `The types of ${describeTensor(tensors[0])} and ${describeTensor(other)} differ. Use cast()`,
    );
}

/** @type {(wantsFloat: boolean) => (name: string, value: unknown) => Tensor} */
const checkKind = (wantsFloat) => (name, value) => {
  const tensor = checkTensor(name, value);
  if (typeOf(tensor).isFloat === wantsFloat) return tensor;
  throw new TypeError(
    `${name} must hold ${wantsFloat ? 'floats' : 'integers'}, but is ${describeTensor(tensor)}`,
  );
};
const checkFloats = checkKind(true);
const checkIntegers = checkKind(false);

/** @type {(given: unknown, x: Tensor, shape: readonly number[]) => Tensor} */
function checkGradient(given, x, shape) {
  const grad = checkTensor('grad', given);
  checkSameType([x, grad]);
  if (isSameShape(grad.shape, shape)) return grad;
  throw new RangeError(
    `grad must have the result's shape ${show(shape)}, but has ${show(grad.shape)}`,
  );
}

/** @type {(given: unknown, weight: Tensor) => Tensor | undefined} */
function checkBias(given, weight) {
  if (given === undefined) return undefined;
  const bias = checkTensor('bias', given);
  checkSameType([weight, bias]);
  if (isSameShape(bias.shape, [weight.shape[0]])) return bias;
  throw new RangeError(
    `bias must be [${weight.shape[0]}] for the weight ${show(weight.shape)}, but is ${show(bias.shape)}`,
  );
}

/** @type {(name: string, value: unknown, least?: number, most?: number) => number} */
function checkReal(name, value, least = -Infinity, most = Infinity) {
  if (typeof value !== 'number') throw typeError(name, 'a number', value);
  if (Number.isFinite(value) && value >= least && value <= most) return value;
  throw rangeError(name, `finite, and from ${least} to ${most}`, value);
}

exports.bitsName = bitsName;
exports.cName = cName;
exports.checkBias = checkBias;
exports.checkFloats = checkFloats;
exports.checkGradient = checkGradient;
exports.checkIntegers = checkIntegers;
exports.checkReal = checkReal;
exports.checkSameType = checkSameType;
exports.describeTensor = describeTensor;
exports.summed = summed;
exports.typeNames = typeNames;
exports.widened = widened;
