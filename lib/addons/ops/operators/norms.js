'use strict';

// Norms, diagonals and traces.

const { check } = require('../../../internal');
const { apply } = require('../planning/expression');
const { operator } = require('../planning/operator');
const { checkAxes } = require('../shapes');
const { checkFlag, checkTensor } = require('./checks');
const { singularValuesOf } = require('./decompositions');
const { batchOf, checkMatrices, diagonalOf, filled, workedType } = require('./matrices');
const { countAlong, sumOver } = require('./reductions');

const { checkInteger, rangeError, typeError } = check;

/** @import { Call } from '../planning/call' */
/** @import { Operation } from '../planning/expression' */
/** @import { Region } from '../planning/region' */

const MATRIX_ORDERS = ['fro', 'nuc', 1, -1, 2, -2, Infinity, -Infinity];

/** @type {(call: Call, x: Region, axes: number[], order: number) => Region} it keeps the axes */
function normOver(call, x, axes, order) {
  const type = workedType(x);
  const size = apply('Abs', type, x);
  /** @param {Operation} term */
  const sumOf = (term) => call.reduce(term, { axes }, type);
  if (order === 0) return sumOf(apply('Same', type, apply('NotEqual', type, x, 0)));
  if (order === 1) return sumOf(size);
  if (order === 2) return call.map(apply('Sqrt', type, sumOf(apply('Square', type, x))), type);
  if (Number.isFinite(order))
    return call.map(apply('Pow', type, sumOf(apply('Pow', type, size, order)), 1 / order), type);
  if (countAlong(x, axes) > 0)
    return call.reduce(size, { axes, fold: 'Extreme', isMax: order > 0 }, type);
  if (order < 0) throw new RangeError('A norm that takes the least needs something to choose from');
  const shape = x.shape.map((length, axis) => (axes.includes(axis) ? 1 : length));
  return filled(call, shape, type, 0);
}

exports.vectorNorm = operator({
  arity: 1,
  options: ['axis', 'keepDims', 'ord'],
  build(call, given) {
    const [x, { axis, ord = 2 }] = [checkTensor('x', given), call.options];
    const axes = axis === undefined ? [...x.shape.keys()] : checkAxes(axis, x.shape);
    if (typeof ord !== 'number') throw typeError('ord', 'a number', ord);
    if (Number.isNaN(ord)) throw rangeError('ord', 'other than NaN', ord);
    const norms = normOver(call, x, axes, ord);
    return checkFlag(call, 'keepDims')
      ? norms
      : norms.reshape(x.shape.filter((_, each) => !axes.includes(each)));
  },
});

/** @type {(call: Call, x: Region, ord: unknown) => Region} */
function matrixNormOf(call, x, ord) {
  const [down, across] = [x.shape.length - 2, x.shape.length - 1];
  if (ord === 'fro') return normOver(call, x, [down, across], 2);
  const choice = Number(ord) * Infinity;
  if (ord === 1 || ord === -1)
    return normOver(call, normOver(call, x, [down], 1), [across], choice);
  if (ord === choice) return normOver(call, normOver(call, x, [across], 1), [down], choice);
  return normOver(call, singularValuesOf(call, x, 'none')[0], [down], ord === 'nuc' ? 1 : choice);
}

exports.matrixNorm = operator({
  arity: 1,
  options: ['keepDims', 'ord'],
  build(call, given) {
    const [x, { ord = 'fro' }] = [checkMatrices('x', given), call.options];
    if (!MATRIX_ORDERS.some((known) => known === ord)) {
      const refusal = typeof ord === 'number' || typeof ord === 'string' ? rangeError : typeError;
      throw refusal('ord', "'fro', 'nuc', ±1, ±2 or ±Infinity", ord);
    }
    const kept = checkFlag(call, 'keepDims') ? [1, 1] : [];
    return matrixNormOf(call, x, ord).reshape([...batchOf(x), ...kept]);
  },
});

/** @type {(call: Call, x: unknown) => Region} */
const checkDiagonal = ({ options: { offset = 0 } }, x) =>
  diagonalOf(checkMatrices('x', x), checkInteger('offset', offset, -Number.MAX_SAFE_INTEGER));

exports.diagonal = operator({
  arity: 1,
  options: ['offset'],
  build: (call, x) => call.copy(checkDiagonal(call, x)),
});

exports.trace = operator({
  arity: 1,
  options: ['offset'],
  build(call, x) {
    const diagonal = checkDiagonal(call, x);
    const { shape } = diagonal;
    return sumOver(call, diagonal, [shape.length - 1]).reshape(shape.slice(0, -1));
  },
});
