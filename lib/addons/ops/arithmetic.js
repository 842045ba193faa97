'use strict';

// The operators that work element by element.

const { DTYPES, check, checkType } = require('../../internal');
const { operate } = require('./call');
const { copyInto, mapInto, tensorsIn } = require('./map');
const { broadcastShape } = require('./shapes');
const { Shortcut } = require('./shortcut');
const { checkTensor, typeOf } = require('./tensor');
const { checkFloats, checkIntegers, checkSameType, describeTensor, widened } = require('./types');

const { rangeError } = check;

/** @import { DType } from '../../internal' */
/** @import { Operand } from './parameters' */
/** @import { Tensor } from './tensor' */
/**
 * 'real' makes float64 of integers, 'test' gives uint8, and 'gradient' may accumulate.
 * @typedef {'any' | 'real' | 'test' | 'integers' | 'gradient'} Kind
 */

/** @type {(name: string, value: unknown, kind: Kind) => Operand} */
function checkOperand(name, value, kind) {
  if (typeof value === 'number' || typeof value === 'bigint') return value;
  return (kind === 'integers' ? checkIntegers : kind === 'gradient' ? checkFloats : checkTensor)(
    name,
    value,
  );
}

/** @type {(scalar: number | bigint, type: DType) => boolean} */
function fits(scalar, type) {
  if (type.isFloat) return true;
  const wrap = type.isUnsigned ? BigInt.asUintN : BigInt.asIntN;
  return (
    (typeof scalar === 'bigint' || Number.isInteger(scalar)) &&
    wrap(8 * type.bytes, BigInt(scalar)) === BigInt(scalar)
  );
}

/** @type {(scalar: number | bigint, type: DType) => void} */
function checkScalar(scalar, type) {
  if (!fits(scalar, type))
    throw rangeError(`A scalar beside ${type.name}`, 'a value of that type', scalar);
}

/**
 * A scalar takes its tensors' type, but a fraction makes float64 of integers.
 * @param {Operand[]} operands
 * @param {Kind} kind
 */
function typesFor(operands, kind) {
  const tensors = tensorsIn(operands);
  if (tensors.length === 0)
    throw new TypeError('At least one operand must be a Tensor or a CUDAArray');
  checkSameType(tensors);
  const scalars = operands.filter((operand) => typeof operand !== 'object');
  const own = typeOf(tensors[0]);
  const hasFraction = scalars.some(
    (scalar) => typeof scalar === 'number' && !Number.isInteger(scalar),
  );
  const type =
    !own.isFloat && kind !== 'integers' && (kind === 'real' || hasFraction) ? DTYPES.float64 : own;
  for (const scalar of scalars) checkScalar(scalar, type);
  return { type, result: kind === 'test' ? DTYPES.uint8 : type };
}

/**
 * @param {string} name of the function in kernels/functions.cuh
 * @param {Operand[]} operands
 * @param {Kind} kind
 * @param {unknown} options
 * @param {Tensor[]} tests leading inputs that have no say in the type
 */
function applyTo(name, operands, kind, options, tests = []) {
  const { type, result } = typesFor(operands, kind);
  const inputs = [...tests, ...operands];
  const tensors = tensorsIn(inputs);
  const shape = broadcastShape(tensors.map((tensor) => tensor.shape));
  return operate(tensors[0], options, kind === 'gradient' ? ['accumulate'] : [], (call) => {
    const out = call.target(shape, result);
    return mapInto(call, { name, type: widened(type), inputs }, out, call.accumulate);
  });
}

/**
 * @param {string} name
 * @param {string} parameters their names, with spaces between
 * @param {Kind} kind
 * @returns {(...args: unknown[]) => Tensor}
 */
function elementwise(name, parameters, kind = 'any') {
  const names = parameters.split(' ');
  const shortcut = new Shortcut(name, (tensors) => typesFor(tensors, kind));
  return (...args) => {
    const operands = names.map((each, i) => checkOperand(each, args[i], kind));
    const options = args[names.length];
    return shortcut.attempt(operands, options) ?? applyTo(name, operands, kind, options);
  };
}

/** @type {(test: unknown, a: unknown, b: unknown, options?: unknown) => Tensor} */
function where(given, a, b, options) {
  const test = checkTensor('test', given);
  if (typeOf(test).bytes > 1)
    throw new TypeError(
      `test must hold bytes, as comparisons give, but is ${describeTensor(test)}`,
    );
  return applyTo(
    'Where',
    [checkOperand('a', a, 'any'), checkOperand('b', b, 'any')],
    'any',
    options,
    [test],
  );
}

/** @type {(x: unknown, type: unknown, options?: unknown) => Tensor} */
function cast(given, type, options) {
  const x = checkTensor('x', given);
  return operate(x, options, [], (call) =>
    copyInto(call, x, call.target(x.shape, checkType(type))),
  );
}

/** @type {(x: unknown, options?: unknown) => Tensor} */
const copy = (x, options) => cast(x, checkTensor('x', x).dtype, options);

exports.cast = cast;
exports.checkScalar = checkScalar;
exports.copy = copy;
exports.elementwise = elementwise;
exports.where = where;
