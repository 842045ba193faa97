'use strict';

// Reads elements at the positions that another tensor gives.

const { axesStruct, inPacks, packWidth } = require('../nodes/axes');
const { operator } = require('../planning/operator');
const { blocksFor } = require('../planning/program');
const {
  broadcastShape,
  broadcastStrides,
  checkAxis,
  checkShape,
  mergeAxes,
  packedStrides,
  show,
} = require('../shapes');
const { bitsName, cName } = require('../types');
const { checkIntegers, checkTensor } = require('./checks');

/** @import { Call } from '../planning/call' */
/** @import { Region } from '../planning/region' */
/** @import { Shape } from '../shapes' */

/** @type {((index: number, length: number) => string)[]} */
const INDEX_CHECKS = [
  (index, length) => `Index ${index} is out of bounds for an axis of ${length} elements`,
];

/**
 * @param {Call} call
 * @param {Region} x
 * @param {number} axis
 * @param {{ shape: Shape, indices: Region, strides: Shape[] }} walk those of x and the indices, over the result
 */
function gatherOver(call, x, axis, { shape, indices, strides }) {
  const [result] = call.compute('gather', [x, indices], [[shape, x.type]], (program, [out]) => {
    const [inner, ...outer] = mergeAxes(shape, [...strides, packedStrides(shape)]);
    const gathered = { size: x.shape[axis], steps: [x.strides[axis], 0, 0] };
    // Where one index picks a whole run, a thread moves a pack of it.
    const isRun = inner?.steps[0] === 1 && inner.steps[1] === 0;
    const width = isRun ? packWidth([x, indices, out], inner, [...outer, gathered]) : 1;
    const axes = (inner ? [inPacks(inner, width), ...outer] : []).map(({ size, steps }) => ({
      size,
      steps: [steps[0] / width, steps[1]],
    }));
    const count = out.length / width;
    program.launch(
      'gather',
      `gather<Pack<${bitsName(x.type)}, ${width}>, ${cName(indices.type)}>`,
      { grid: blocksFor(count), checks: INDEX_CHECKS },
      [count, gathered.size, gathered.steps[0] / width, axesStruct(axes, 2), out, x, indices],
    );
  });
  return result;
}

const gather = operator({
  arity: 2,
  options: ['axis'],
  build(call, given, givenIndices) {
    const [x, indices] = [checkTensor('x', given), checkIntegers('indices', givenIndices)];
    const { axis: chosen = -1 } = call.options;
    const axis = checkAxis(chosen, x.shape);
    const fits = (/** @type {number} */ size, /** @type {number} */ each) =>
      each === axis || size === 1 || [1, size].includes(indices.shape[each]);
    if (indices.shape.length !== x.shape.length || !x.shape.every(fits)) {
      throw new RangeError(
        `The shapes ${show(x.shape)} and ${show(indices.shape)} must agree on every axis but ${axis}`,
      );
    }
    const shape = broadcastShape([x.shape.with(axis, 1), indices.shape]);
    const strides = [broadcastStrides(x, shape).with(axis, 0), broadcastStrides(indices, shape)];
    return gatherOver(call, x, axis, { shape, indices, strides });
  },
});

/** @type {(call: Call, x: Region, indices: Region, axis: number) => Region} */
function takeAlong(call, x, indices, axis) {
  const zeros = (/** @type {Shape} */ shape) => shape.map(() => 0);
  const shape = checkShape(x.shape.toSpliced(axis, 1, ...indices.shape));
  const strides = [
    x.strides.toSpliced(axis, 1, ...zeros(indices.shape)),
    zeros(x.shape).toSpliced(axis, 1, ...indices.strides),
  ];
  return gatherOver(call, x, axis, { shape, indices, strides });
}

const take = operator({
  arity: 2,
  options: ['axis'],
  build(call, given, givenIndices) {
    const [x, indices] = [checkTensor('x', given), checkIntegers('indices', givenIndices)];
    const { axis = 0 } = call.options;
    return takeAlong(call, x, indices, checkAxis(axis, x.shape));
  },
});

exports.INDEX_CHECKS = INDEX_CHECKS;
exports.gather = gather;
exports.take = take;
exports.takeAlong = takeAlong;
