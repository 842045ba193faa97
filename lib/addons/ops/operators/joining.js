'use strict';

// Makes a tensor out of pieces: of several tensors, or of one that is moved or repeated.

const { check } = require('../../../internal');
const { same } = require('../planning/call');
const { apply } = require('../planning/expression');
const { operator } = require('../planning/operator');
const { around, checkAxes, checkAxis, checkShape, isSameShape, show } = require('../shapes');
const { commonType, widened } = require('../types');
const { checkScalar, checkTensor, checkTensors } = require('./checks');

const { checkInteger, typeError } = check;

/** @import { Call } from '../planning/call' */
/** @import { Region } from '../planning/region' */

/** Each order of difference is a step of its own. */
const MAX_DIFFERENCES = 64;

/** @type {(x: Region, axis: number, begin: number, end?: number) => Region} */
const rangeAlong = (x, axis, begin, end) => x.slice([...Array(axis).fill(null), [begin, end]]);

/** @type {(call: Call, out: Region, part: Region, corner: number[]) => void} */
function place(call, out, part, corner) {
  const offset = corner.reduce((sum, at, axis) => sum + at * out.strides[axis], 0);
  call.fill(out.with(part.shape, out.strides, offset), same(part));
}

/** @type {(call: Call, parts: Region[], axis: number) => Region} */
function joined(call, parts, axis) {
  const [{ shape }] = parts;
  const misfit = parts.find(
    (part) =>
      part.shape.length !== shape.length ||
      part.shape.some((size, i) => i !== axis && size !== shape[i]),
  );
  if (misfit) {
    throw new RangeError(
      `The shapes ${show(shape)} and ${show(misfit.shape)} must agree on every axis but ${axis}`,
    );
  }
  const total = parts.reduce((sum, part) => sum + part.shape[axis], 0);
  const type = commonType(parts.map((part) => part.type));
  const out = call.trace.allocate(checkShape(shape.with(axis, total)), type);
  const corner = shape.map(() => 0);
  for (const part of parts) {
    place(call, out, part, corner);
    corner[axis] += part.shape[axis];
  }
  return out;
}

const concat = operator({
  arity: 1,
  options: ['axis'],
  build(call, tensors) {
    const [parts, { axis = 0 }] = [checkTensors('tensors', tensors), call.options];
    if (axis !== null) return joined(call, parts, checkAxis(axis, parts[0].shape));
    return joined(
      call,
      parts.map((part) => call.reshape(part, [part.length])),
      0,
    );
  },
});

const stack = operator({
  arity: 1,
  options: ['axis'],
  build(call, tensors) {
    const [parts, { axis: chosen = 0 }] = [checkTensors('tensors', tensors), call.options];
    const [{ shape }] = parts;
    const misfit = parts.find((part) => !isSameShape(part.shape, shape));
    if (misfit)
      throw new RangeError(`The shapes ${show(shape)} and ${show(misfit.shape)} must be the same`);
    const axis = checkAxis(chosen, [parts.length, ...shape]);
    return joined(
      call,
      parts.map((part) => part.withAxis(axis)),
      axis,
    );
  },
});

/** @type {(call: Call, x: Region, before: number[], after: number[], value: number | bigint) => Region} */
function padded(call, x, before, after, value) {
  const shape = checkShape(x.shape.map((size, axis) => before[axis] + size + after[axis]));
  const out = call.full(value, shape, x.type);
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

/**
 * A view with a further axis, along which x stands still.
 * @type {(x: Region, axis: number, count: number) => Region}
 */
const repeatedAt = (x, axis, count) =>
  x.with(x.shape.toSpliced(axis, 0, count), x.strides.toSpliced(axis, 0, 0));

/**
 * Repeats each slice along an axis, or else the whole run of them.
 * @type {(call: Call, x: Region, axis: number, count: number, isEach: boolean) => Region}
 */
function repeatAlong(call, x, axis, count, isEach) {
  const shape = checkShape(x.shape.with(axis, x.shape[axis] * count));
  const lines = call.reshape(x, around(x.shape, axis));
  return call.copy(repeatedAt(lines, isEach ? 2 : 1, count)).reshape(shape);
}

const tile = operator({
  arity: 2,
  build(call, given, repetitions) {
    if (!Array.isArray(repetitions))
      throw typeError('repetitions', 'an array with a count for each axis', repetitions);
    let x = checkTensor('x', given);
    const counts = checkShape(repetitions);
    while (x.shape.length < counts.length) x = x.withAxis(0);
    const skipped = x.shape.length - counts.length;
    return counts.reduceRight(
      (y, count, i) => (count === 1 ? y : repeatAlong(call, y, skipped + i, count, false)),
      call.copy(x),
    );
  },
});

/** @type {(call: Call, x: Region, axis: number, shift: unknown) => Region} */
function rollAlong(call, x, axis, shift) {
  const size = x.shape[axis];
  const rest = checkInteger('shift', shift, -Number.MAX_SAFE_INTEGER) % Math.max(size, 1);
  const cut = rest > 0 ? size - rest : -rest;
  return joined(call, [rangeAlong(x, axis, cut), rangeAlong(x, axis, 0, cut)], axis);
}

const roll = operator({
  arity: 2,
  options: ['axis'],
  build(call, given, shift) {
    const [x, { axis }] = [checkTensor('x', given), call.options];
    if (axis === undefined)
      return rollAlong(call, call.reshape(x, [x.length]), 0, shift).reshape(x.shape);
    const axes = checkAxes(axis, x.shape);
    if (Array.isArray(shift) && shift.length !== axes.length)
      throw typeError('shift', `a number, or ${axes.length} of them`, shift);
    return axes.reduce(
      (y, each, i) => rollAlong(call, y, each, Array.isArray(shift) ? shift[i] : shift),
      call.copy(x),
    );
  },
});

const diff = operator({
  arity: 1,
  options: ['axis', 'n', 'prepend', 'append'],
  build(call, given) {
    const { axis: chosen = -1, n = 1, prepend, append } = call.options;
    const x = checkTensor('x', given);
    const axis = checkAxis(chosen, x.shape);
    /** @type {(name: string, value: unknown) => Region[]} */
    const optional = (name, value) => (value === undefined ? [] : [checkTensor(name, value)]);
    let y = joined(call, [...optional('prepend', prepend), x, ...optional('append', append)], axis);
    for (let left = checkInteger('n', n, 0, MAX_DIFFERENCES); left > 0; left--) {
      const [later, earlier] = [rangeAlong(y, axis, 1), rangeAlong(y, axis, 0, -1)];
      y = call.map(apply('Subtract', widened(y.type), later, earlier), y.type);
    }
    return y;
  },
});

exports.concat = concat;
exports.diff = diff;
exports.joined = joined;
exports.pad = pad;
exports.padded = padded;
exports.repeatAlong = repeatAlong;
exports.roll = roll;
exports.stack = stack;
exports.tile = tile;
