'use strict';

// Operators that only move elements.

const { check } = require('../../internal');
const { checkScalar } = require('./arithmetic');
const { blocksFor, operate } = require('./call');
const { copyInto, deliver, mapInto, stridesOver } = require('./map');
const { axesStruct, operandsStruct } = require('./parameters');
const { broadcastShape, checkAxis, checkShape, isSameShape, mergeAxes, show } = require('./shapes');
const { checkTensor, typeOf, viewWith } = require('./tensor');
const { bitsName, cName, checkIntegers, checkSameType, widened } = require('./types');

const { checkInteger, typeError } = check;

/** @import { Call } from './call' */
/** @import { Shape } from './shapes' */
/** @import { Tensor } from './tensor' */

/**
 * @param {Call} call
 * @param {Tensor} x
 * @param {number} axis
 * @param {{ shape: Shape, indices: Tensor, strides: Shape[] }} walk those of x and the indices, over the result
 */
function gatherOver(call, x, axis, { shape, indices, strides }) {
  const instance = `gather<${bitsName(typeOf(x))}, ${cName(typeOf(indices))}>`;
  const structs = [operandsStruct([x, indices], false), axesStruct(mergeAxes(shape, strides))];
  return deliver(call, call.target(shape, typeOf(x)), [x, indices], ({ array, length }) =>
    call.launch('gather', instance, blocksFor(length), [
      ...[length, x.shape[axis], x.strides[axis], ...structs],
      ...[array, x.array, indices.array],
    ]),
  );
}

/** @type {(x: unknown, indices: unknown, options?: unknown) => Tensor} */
function gather(given, givenIndices, options) {
  const [x, indices] = [checkTensor('x', given), checkIntegers('indices', givenIndices)];
  return operate(x, options, ['axis'], (call, { axis: chosen = -1 }) => {
    const axis = checkAxis(chosen, x.shape);
    const fits = (/** @type {number} */ size, /** @type {number} */ each) =>
      each === axis || size === 1 || [1, size].includes(indices.shape[each]);
    if (indices.shape.length !== x.shape.length || !x.shape.every(fits)) {
      throw new RangeError(
        `The shapes ${show(x.shape)} and ${show(indices.shape)} must agree on every axis but ${axis}`,
      );
    }
    const shape = broadcastShape([x.shape.with(axis, 1), indices.shape]);
    const [own, others] = stridesOver([x, indices], shape);
    return gatherOver(call, x, axis, { shape, indices, strides: [own.with(axis, 0), others] });
  });
}

/** @type {(x: unknown, indices: unknown, options?: unknown) => Tensor} */
function take(given, givenIndices, options) {
  const [x, indices] = [checkTensor('x', given), checkIntegers('indices', givenIndices)];
  return operate(x, options, ['axis'], (call, { axis: chosen = 0 }) => {
    const axis = checkAxis(chosen, x.shape);
    const zeros = (/** @type {Shape} */ shape) => shape.map(() => 0);
    const shape = checkShape(x.shape.toSpliced(axis, 1, ...indices.shape));
    const strides = [
      x.strides.toSpliced(axis, 1, ...zeros(indices.shape)),
      zeros(x.shape).toSpliced(axis, 1, ...indices.strides),
    ];
    return gatherOver(call, x, axis, { shape, indices, strides });
  });
}

/** @type {(out: Tensor, part: Tensor, corner: number[]) => Tensor} where in `out` a part goes */
const boxIn = (out, part, corner) =>
  viewWith(
    out,
    part.shape,
    out.strides,
    corner.reduce((sum, at, axis) => sum + at * out.strides[axis], out.offset),
  );

/** @type {(tensors: unknown, options?: unknown) => Tensor} */
function concat(tensors, options) {
  if (!Array.isArray(tensors) || tensors.length === 0)
    throw typeError('tensors', 'an array of one or more', tensors);
  const parts = Array.from(tensors, (tensor, i) => checkTensor(`tensors[${i}]`, tensor));
  const [{ shape }] = parts;
  checkSameType(parts);
  return operate(parts[0], options, ['axis'], (call, { axis: chosen = 0 }) => {
    const axis = checkAxis(chosen, shape);
    const misfit = parts.find(
      (part) => !isSameShape(part.shape, shape.with(axis, part.shape[axis])),
    );
    if (misfit)
      throw new RangeError(
        `The shapes ${show(shape)} and ${show(misfit.shape)} must agree on every axis but ${axis}`,
      );
    const total = parts.reduce((sum, part) => sum + part.shape[axis], 0);
    return deliver(
      call,
      call.target(shape.with(axis, total), typeOf(parts[0])),
      parts,
      (result) => {
        const corner = shape.map(() => 0);
        for (const part of parts) {
          copyInto(call, part, boxIn(result, part, corner));
          corner[axis] += part.shape[axis];
        }
      },
    );
  });
}

/** @type {(x: unknown, widths: unknown, options?: unknown) => Tensor} */
function pad(given, widths, options) {
  const x = checkTensor('x', given);
  if (!Array.isArray(widths) || widths.length !== x.shape.length) {
    throw typeError('widths', `[before, after] for each axis of ${show(x.shape)}`, widths);
  }
  const [before, after] = [0, 1].map((side) =>
    x.shape.map((_, axis) => checkInteger(`widths[${axis}][${side}]`, widths[axis]?.[side])),
  );
  return operate(x, options, ['value'], (call, { value = 0 }) => {
    if (typeof value !== 'number' && typeof value !== 'bigint')
      throw typeError('value', 'a number', value);
    checkScalar(value, typeOf(x));
    const shape = checkShape(x.shape.map((size, axis) => before[axis] + size + after[axis]));
    return deliver(call, call.target(shape, typeOf(x)), [x], (result) => {
      mapInto(call, { name: 'Same', type: widened(typeOf(x)), inputs: [value] }, result);
      copyInto(call, x, boxIn(result, x, before));
    });
  });
}

exports.concat = concat;
exports.gather = gather;
exports.pad = pad;
exports.take = take;
