'use strict';

// Operators that only move elements.

const { check } = require('../../../internal');
const { axesStruct, inPacks, packWidth } = require('../nodes/axes');
const { same } = require('../planning/call');
const { apply } = require('../planning/expression');
const { operator } = require('../planning/operator');
const { blocksFor } = require('../planning/program');
const {
  broadcastShape,
  broadcastStrides,
  checkAxis,
  checkShape,
  isSameShape,
  mergeAxes,
  packedStrides,
  show,
} = require('../shapes');
const { bitsName, cName, widened } = require('../types');
const { checkIntegers, checkSameType, checkScalar, checkTensor } = require('./checks');

const { checkInteger, typeError } = check;

/** @import { Call } from '../planning/call' */
/** @import { Region } from '../planning/region' */
/** @import { Shape } from '../shapes' */

/** @type {((index: number, length: number) => string)[]} */
const CHECKS = [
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
      { grid: blocksFor(count), checks: CHECKS },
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

const take = operator({
  arity: 2,
  options: ['axis'],
  build(call, given, givenIndices) {
    const [x, indices] = [checkTensor('x', given), checkIntegers('indices', givenIndices)];
    const { axis: chosen = 0 } = call.options;
    const axis = checkAxis(chosen, x.shape);
    const zeros = (/** @type {Shape} */ shape) => shape.map(() => 0);
    const shape = checkShape(x.shape.toSpliced(axis, 1, ...indices.shape));
    const strides = [
      x.strides.toSpliced(axis, 1, ...zeros(indices.shape)),
      zeros(x.shape).toSpliced(axis, 1, ...indices.strides),
    ];
    return gatherOver(call, x, axis, { shape, indices, strides });
  },
});

/** @type {(call: Call, out: Region, part: Region, corner: number[]) => void} */
function place(call, out, part, corner) {
  const offset = corner.reduce((sum, at, axis) => sum + at * out.strides[axis], 0);
  call.fill(out.with(part.shape, out.strides, offset), same(part));
}

const concat = operator({
  arity: 1,
  options: ['axis'],
  build(call, tensors) {
    if (!Array.isArray(tensors) || tensors.length === 0)
      throw typeError('tensors', 'an array of one or more', tensors);
    const parts = tensors.map((tensor, i) => checkTensor(`tensors[${i}]`, tensor));
    const [[{ shape, type }], { axis: chosen = 0 }] = [parts, call.options];
    checkSameType(parts);
    const axis = checkAxis(chosen, shape);
    const misfit = parts.find(
      (part) => !isSameShape(part.shape, shape.with(axis, part.shape[axis])),
    );
    if (misfit) {
      throw new RangeError(
        `The shapes ${show(shape)} and ${show(misfit.shape)} must agree on every axis but ${axis}`,
      );
    }
    const total = parts.reduce((sum, part) => sum + part.shape[axis], 0);
    const out = call.trace.allocate(shape.with(axis, total), type);
    const corner = shape.map(() => 0);
    for (const part of parts) {
      place(call, out, part, corner);
      corner[axis] += part.shape[axis];
    }
    return out;
  },
});

/** @type {(call: Call, x: Region, before: number[], after: number[], value: number | bigint) => Region} */
function padded(call, x, before, after, value) {
  const shape = checkShape(x.shape.map((size, axis) => before[axis] + size + after[axis]));
  const out = call.map(apply('Same', widened(x.type), value), x.type, shape);
  place(call, out, x, before);
  return out;
}

const pad = operator({
  arity: 2,
  options: ['value'],
  build(call, given, widths) {
    const [x, { value = 0 }] = [checkTensor('x', given), call.options];
    if (!Array.isArray(widths) || widths.length !== x.shape.length)
      throw typeError('widths', `[before, after] for each axis of ${show(x.shape)}`, widths);
    const [before, after] = [0, 1].map((side) =>
      x.shape.map((_, axis) => checkInteger(`widths[${axis}][${side}]`, widths[axis]?.[side])),
    );
    if (typeof value !== 'number' && typeof value !== 'bigint')
      throw typeError('value', 'a number', value);
    return padded(call, x, before, after, checkScalar(value, x.type));
  },
});

exports.concat = concat;
exports.gather = gather;
exports.pad = pad;
exports.padded = padded;
exports.take = take;
