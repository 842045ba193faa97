'use strict';

// Shapes, strides and axes, with NumPy's rules.

const { check } = require('../../internal');
const { MAX_RANK } = require('./constants');

const { checkInteger, typeError } = check;

/** @typedef {readonly number[]} Shape */

const MAX_SIDE = 2 ** 31 - 1;
const SIZE_NAMES = Array.from({ length: MAX_RANK }, (_, axis) => `shape[${axis}]`);

/** @param {Shape} shape */
function sizeOf(shape) {
  let size = 1;
  for (let axis = 0; axis < shape.length; axis++) size *= shape[axis];
  return size;
}

/** @param {Shape} shape */
const show = (shape) => `[${shape.join(', ')}]`;

/** @type {(a: Shape, b: Shape) => boolean} */
function isSameShape(a, b) {
  for (let axis = 0; axis < a.length; axis++) if (a[axis] !== b[axis]) return false;
  return a.length === b.length;
}

/** @type {(shape: Shape, strides: Shape) => boolean} */
function isPacked(shape, strides) {
  for (let axis = shape.length - 1, step = 1; axis >= 0; step *= shape[axis--]) {
    if (shape[axis] !== 1 && strides[axis] !== step) return false;
  }
  return true;
}

/** @param {Shape} shape */
function packedStrides(shape) {
  const strides = [...shape];
  for (let axis = shape.length - 1, step = 1; axis >= 0; step *= shape[axis--])
    strides[axis] = step;
  return strides;
}

/**
 * @param {unknown} shape
 * @returns {number[]}
 */
function checkShape(shape, least = 0) {
  if (!Array.isArray(shape) || shape.length > MAX_RANK) {
    throw typeError('shape', `an array of at most ${MAX_RANK} sizes`, shape);
  }
  const sizes = [];
  for (let axis = 0; axis < shape.length; axis++)
    sizes.push(checkInteger(SIZE_NAMES[axis], shape[axis], least));
  checkInteger("shape's number of elements", Math.abs(sizeOf(sizes)));
  return sizes;
}

/**
 * Works out a size of -1, and checks that there are `length` elements.
 * @param {unknown} given
 * @param {number} length
 * @param {Shape} [source] the shape that has that many, unless an array does
 */
function shapeFor(given, length, source) {
  const shape = checkShape(given, -1);
  const sizes = shape.map((size, axis) =>
    axis === shape.indexOf(-1) ? length / -sizeOf(shape) : size,
  );
  if (sizeOf(sizes) === length && sizes.every((size) => Number.isInteger(size) && size >= 0))
    return sizes;
  const what = source ? show(source) : `an array of ${length} elements`;
  throw new RangeError(`The shape ${show(shape)} does not fit ${what}`);
}

/**
 * @param {unknown} axis
 * @param {Shape} shape
 */
function checkAxis(axis, shape) {
  const rank = shape.length;
  if (rank === 0) throw new RangeError('A tensor of shape [] has no axis');
  // Only a refusal pays for the text.
  if (!Number.isInteger(axis) || Number(axis) < -rank || Number(axis) >= rank)
    checkInteger(`An axis of ${show(shape)}`, axis, -rank, rank - 1);
  return (Number(axis) + rank) % rank;
}

/**
 * @param {unknown} axes one, or several
 * @param {Shape} shape
 */
function checkAxes(axes, shape) {
  const all = [];
  for (const axis of Array.isArray(axes) ? axes : [axes]) all.push(checkAxis(axis, shape));
  if (all.some((axis, i, list) => list.indexOf(axis) < i))
    throw new RangeError(`The axes ${show(all)} name one twice`);
  return all;
}

/**
 * Reads a window's option, which is one number for all of its `rank` axes or one for each.
 * @type {(name: string, value: unknown, axis: number, rank: number, least: number, most?: number) => number}
 */
function checkAlong(name, value, axis, rank, least, most = MAX_SIDE) {
  if (Array.isArray(value) && value.length !== rank)
    throw typeError(name, `a number, or ${rank} of them`, value);
  return checkInteger(name, Array.isArray(value) ? value[axis] : value, least, most);
}

/** @param {Shape[]} shapes */
function broadcastShape(shapes) {
  const result = [...shapes.reduce((a, b) => (b.length > a.length ? b : a))];
  for (const shape of shapes) {
    for (let own = 0, axis = result.length - shape.length; own < shape.length; own++, axis++) {
      if (result[axis] === 1) result[axis] = shape[own];
      if (shape[own] !== 1 && shape[own] !== result[axis])
        throw new RangeError(
          `The shapes ${shapes.map(show).join(' and ')} do not broadcast together`,
        );
    }
  }
  return result;
}

/** @type {(tensor: { shape: Shape, strides: Shape }, to: Shape) => number[]} */
const broadcastStrides = ({ shape, strides }, to) =>
  to.map((_, axis) => {
    const own = axis - to.length + shape.length;
    return own < 0 || shape[own] === 1 ? 0 : strides[own];
  });

/**
 * Joins the axes that every operand steps through evenly, and drops those of one element.
 * @param {Shape} shape
 * @param {Shape[]} strides of each operand
 * @returns {{ size: number, steps: number[] }[]} from the innermost
 */
function mergeAxes(shape, strides) {
  const merged = [];
  for (let axis = shape.length - 1; axis >= 0; axis--) {
    if (shape[axis] === 1) continue;
    const steps = strides.map((each) => each[axis]);
    /** @type {{ size: number, steps: number[] } | undefined} */
    const inner = merged[merged.length - 1];
    if (inner?.steps.every((step, n) => step * inner.size === steps[n])) inner.size *= shape[axis];
    else merged.push({ size: shape[axis], steps });
  }
  return merged;
}

/**
 * The sizes before an axis, along it and after it.
 * @type {(shape: Shape, axis: number) => [outer: number, length: number, inner: number]}
 */
const around = (shape, axis) => [
  sizeOf(shape.slice(0, axis)),
  shape[axis],
  sizeOf(shape.slice(axis + 1)),
];

/** @param {number} least */
const powerOfTwoFrom = (least) => 2 ** Math.ceil(Math.log2(Math.max(least, 1)));

exports.around = around;
exports.broadcastShape = broadcastShape;
exports.broadcastStrides = broadcastStrides;
exports.checkAlong = checkAlong;
exports.checkAxes = checkAxes;
exports.checkAxis = checkAxis;
exports.checkShape = checkShape;
exports.isPacked = isPacked;
exports.isSameShape = isSameShape;
exports.mergeAxes = mergeAxes;
exports.packedStrides = packedStrides;
exports.powerOfTwoFrom = powerOfTwoFrom;
exports.shapeFor = shapeFor;
exports.show = show;
exports.sizeOf = sizeOf;
