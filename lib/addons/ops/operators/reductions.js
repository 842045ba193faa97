'use strict';

const { DTYPES } = require('../../../internal');
const { same } = require('../planning/call');
const { apply } = require('../planning/expression');
const { operator } = require('../planning/operator');
const { checkAxes, show, sizeOf } = require('../shapes');
const { summed, widened } = require('../types');
const { checkFlag, checkTensor } = require('./checks');

/** @import { Call } from '../planning/call' */
/** @import { Region } from '../planning/region' */
/** @typedef {(call: Call, x: Region, axes: number[]) => Region} Reducer it keeps the axes */

/** @type {(x: Region, axes: number[]) => number} */
const countAlong = (x, axes) => sizeOf(axes.map((axis) => x.shape[axis]));

/** @type {Reducer} */
function sumOver(call, x, axes) {
  const type = summed(x.type);
  return call.reduce(apply('Same', widened(type), x), { axes }, type);
}

/** @type {Reducer} */
function meanOver(call, x, axes) {
  const type = x.type.isFloat ? x.type : DTYPES.float64;
  return call.reduce(apply('Same', widened(type), x), { axes, divisor: countAlong(x, axes) }, type);
}

/** @type {(fold: 'Extreme' | 'Position', isMax: boolean) => Reducer} */
const choosing = (fold, isMax) => (call, x, axes) => {
  if (countAlong(x, axes) === 0)
    throw new RangeError(`${show(x.shape)} has no element to choose along the axes ${show(axes)}`);
  return call.reduce(same(x), { axes, fold, isMax }, fold === 'Position' ? DTYPES.int64 : x.type);
};

/** @param {Reducer} reducer */
const reduction = (reducer) =>
  operator({
    arity: 1,
    options: ['axis', 'keepDims'],
    build(call, given) {
      const [x, { axis }] = [checkTensor('x', given), call.options];
      const axes = axis === undefined ? [...x.shape.keys()] : checkAxes(axis, x.shape);
      const result = reducer(call, x, axes);
      return checkFlag(call, 'keepDims')
        ? result
        : result.reshape(x.shape.filter((_, each) => !axes.includes(each)));
    },
  });

exports.choosing = choosing;
exports.countAlong = countAlong;
exports.meanOver = meanOver;
exports.reduction = reduction;
exports.sumOver = sumOver;
