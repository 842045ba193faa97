'use strict';

// Makes tensors whose elements follow from their positions.

const { DTYPES, check, checkType } = require('../../../internal');
const { Varying, apply } = require('../planning/expression');
const { operator } = require('../planning/operator');
const { Region } = require('../planning/region');
const { checkShape, show } = require('../shapes');
const { widened } = require('../types');
const { checkReal, checkScalar, checkTensor } = require('./checks');

const { checkBoolean, checkInteger, isPlainObject, rangeError, typeError } = check;
const { float32, float64, int64 } = DTYPES;

/** @import { DType } from '../../../internal' */
/** @import { Call } from '../planning/call' */
/** @import { Operator } from '../planning/operator' */
/** @import { Shape } from '../shapes' */

const OPTIONS = ['type', 'device'];

/**
 * The type that the options ask for, or that of their `out`.
 * @type {(call: Call, otherwise: DType) => DType}
 */
function chosenType({ options: { type, out } }, otherwise) {
  if (type !== undefined) return checkType(type);
  return out instanceof Region ? out.type : otherwise;
}

/** @type {(call: Call, value: unknown, shape: Shape, otherwise: DType) => Region} */
function filled(call, value, shape, otherwise) {
  if (typeof value !== 'number' && typeof value !== 'bigint' && !(value instanceof Varying))
    throw typeError('value', 'a number or a bigint', value);
  const type = chosenType(call, otherwise);
  // Rounding to 16 bits by way of 32 could give another value.
  const worked = type.isFloat ? float64 : widened(type);
  const scalar = call.scalar(value, {
    type: worked,
    convert: (each) => checkScalar(each, type, 'value'),
  });
  return call.map(apply('Same', worked, scalar), type, shape);
}

/** @param {number} value */
const constant = (value) => ({
  ofShape: operator({
    arity: 1,
    options: OPTIONS,
    build: (call, shape) => filled(call, value, checkShape(shape), float32),
  }),
  like: operator({
    arity: 1,
    options: ['type'],
    build: (call, x) => filled(call, value, checkTensor('x', x).shape, x.type),
  }),
});

const full = operator({
  arity: 2,
  options: OPTIONS,
  varying: [1],
  build(call, shape, value) {
    const isBigInt = typeof (value instanceof Varying ? value.value : value) === 'bigint';
    return filled(call, value, checkShape(shape), isBigInt ? int64 : float32);
  },
});

const fullLike = operator({
  arity: 2,
  options: ['type'],
  varying: [1],
  build: (call, x, value) => filled(call, value, checkTensor('x', x).shape, x.type),
});

/**
 * Lets the options follow any number of an operator's arguments.
 * @type {(arity: number, run: Operator) => Operator}
 */
const withOptionalArguments =
  (arity, run) =>
  (...args) => {
    const options = args.length <= arity && isPlainObject(args.at(-1)) ? args.pop() : args[arity];
    return run(...Array.from({ length: arity }, (_, i) => args[i]), options);
  };

/** @type {(name: string, value: unknown) => number | bigint} */
const checkBound = (name, value) => (typeof value === 'bigint' ? value : checkReal(name, value));

/** @type {(call: Call, bounds: (number | bigint)[]) => Region} */
function wholeRange(call, bounds) {
  const [start, stop, step] = bounds.map(BigInt);
  const count = Number((stop - start + step - (step > 0n ? 1n : -1n)) / step);
  const [length] = checkShape([Math.max(count, 0)]);
  const type = chosenType(call, int64);
  const worked = type.isFloat ? float64 : int64;
  if (length > 0)
    for (const end of [0, length - 1])
      checkScalar(start + BigInt(end) * step, type, 'Each number of the range');
  return call.map(apply('MultiplyAdd', worked, call.positions(length), step, start), type);
}

const arange = operator({
  arity: 3,
  options: OPTIONS,
  build(call, first, second, givenStep = 1) {
    const bounds = [
      checkBound('start', second === undefined ? 0 : first),
      checkBound('stop', second === undefined ? first : second),
      checkBound('step', givenStep),
    ];
    const [start, stop, step] = bounds.map(Number);
    if (step === 0) throw rangeError('step', 'other than 0', givenStep);
    if ([start, stop, step].every(Number.isInteger)) return wholeRange(call, bounds);
    const [length] = checkShape([Math.max(Math.ceil((stop - start) / step), 0)]);
    const type = chosenType(call, float32);
    for (const bound of [start, step]) checkScalar(bound, type, 'Each number of the range');
    return call.map(apply('MultiplyAdd', float64, call.positions(length), step, start), type);
  },
});

const linspace = operator({
  arity: 3,
  options: [...OPTIONS, 'endpoint'],
  build(call, givenStart, givenStop, count) {
    const [start, stop] = [checkReal('start', givenStart), checkReal('stop', givenStop)];
    const [type, { endpoint = true }] = [chosenType(call, float32), call.options];
    if (!type.isFloat) throw typeError('type', 'a float type', type.name);
    const positions = call.positions(checkInteger('count', count));
    const steps = Math.max(count - Number(checkBoolean('endpoint', endpoint)), 1);
    return call.map(spaced(positions, steps, start, stop), type);
  },
});

/**
 * The values that divide a range into equal steps. The last is exactly the range's end.
 * @type {(positions: Region, steps: number, start: Region | number, stop: Region | number) => import('../planning/expression').Operation}
 */
function spaced(positions, steps, start, stop) {
  const step = apply('Divide', float64, apply('Subtract', float64, stop, start), steps);
  const inside = apply('MultiplyAdd', float64, positions, step, start);
  return apply('Where', float64, apply('Equal', int64, positions, steps), stop, inside);
}

/**
 * Compares the diagonal of each element of a matrix with the option `k`.
 * @type {(call: Call, comparison: string, shape: Shape) => import('../planning/expression').Operation}
 */
function againstDiagonal(call, comparison, shape) {
  const { k = 0 } = call.options;
  const diagonals = call.positions(0).with(shape, [-1, 1]);
  return apply(comparison, int64, diagonals, checkInteger('k', k, -Number.MAX_SAFE_INTEGER));
}

const eye = operator({
  arity: 2,
  options: [...OPTIONS, 'k'],
  build(call, rows, columns = rows) {
    const shape = checkShape([checkInteger('rows', rows), checkInteger('columns', columns)]);
    return call.map(againstDiagonal(call, 'Equal', shape), chosenType(call, float32));
  },
});

/** @param {'LessEqual' | 'GreaterEqual'} comparison */
const triangle = (comparison) =>
  operator({
    arity: 1,
    options: ['k'],
    build(call, given) {
      const x = checkTensor('x', given);
      if (x.shape.length < 2)
        throw new RangeError(`x must be […, rows, columns], but is ${show(x.shape)}`);
      const isKept = againstDiagonal(call, comparison, x.shape.slice(-2));
      return call.map(apply('Where', widened(x.type), isKept, x, 0), x.type);
    },
  });

exports.arange = withOptionalArguments(3, arange);
exports.constant = constant;
exports.eye = withOptionalArguments(2, eye);
exports.full = full;
exports.fullLike = fullLike;
exports.linspace = linspace;
exports.spaced = spaced;
exports.triangle = triangle;
