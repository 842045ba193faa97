'use strict';

// The functions that give views, and so copy nothing and queue nothing.

const { check } = require('../../internal');
const { MAX_RANK } = require('./constants');
const { operator } = require('./planning/operator');
const shapes = require('./shapes');
const { findOperand } = require('./tensor');

const { checkBoolean, checkChoice, checkOptions, isPlainObject, typeError } = check;
const { broadcastShape, checkAxes, checkAxis, checkShape, show } = shapes;

/** @import { Layout } from './layout' */
/** @import { State, Tensor } from './tensor' */

/** Each view is an object on the host. */
const MAX_UNSTACKED = 2 ** 20;

/** @type {(name: string, value: unknown) => State} */
function stateOf(name, value) {
  const state = findOperand(value);
  if (state) return state;
  throw typeError(name, 'a Tensor or a CUDAArray', value);
}

/** @type {(change: (layout: Layout, ...args: any[]) => Layout) => (x: unknown, ...args: unknown[]) => Tensor} */
const view =
  (change) =>
  (x, ...args) => {
    const { contents, layout } = stateOf('x', x);
    return contents.viewWith(change(layout, ...args));
  };

/** @type {(x: unknown) => Tensor} which has the methods, even if x is a plain array */
const whole = view((layout) => layout);

/** @type {(given: unknown) => unknown} NumPy has this argument by name too */
const axisFrom = (given) => (isPlainObject(given) ? checkOptions(given, ['axis']).axis : given);

const expandDims = view((layout, given) => {
  const axis = axisFrom(given) ?? 0;
  const rank = layout.shape.length + (Array.isArray(axis) ? axis.length : 1);
  if (rank > MAX_RANK)
    throw new RangeError(`A tensor may have ${MAX_RANK} axes, but this would have ${rank}`);
  const axes = checkAxes(axis, [...layout.shape, ...Array(rank - layout.shape.length).fill(1)]);
  return axes.sort().reduce((grown, each) => grown.withAxis(each), layout);
});

const squeeze = view((layout, given) => {
  const [{ shape, strides }, axis] = [layout, axisFrom(given)];
  const ones = [...shape.keys()].filter((each) => shape[each] === 1);
  const axes = axis === undefined ? ones : checkAxes(axis, shape);
  if (!axes.every((each) => ones.includes(each)))
    throw new RangeError(`The axes ${show(axes)} of ${show(shape)} must each have a size of 1`);
  /** @type {(_: number, axis: number) => boolean} */
  const isKept = (_, each) => !axes.includes(each);
  return layout.with(shape.filter(isKept), strides.filter(isKept));
});

const flip = view((layout, options) => {
  const { axis = [...layout.shape.keys()] } = checkOptions(options, ['axis']);
  const axes = checkAxes(axis, layout.shape);
  return layout.slice(layout.shape.map((_, each) => [null, null, axes.includes(each) ? -1 : 1]));
});

const moveaxis = view((layout, source, destination) => {
  const [from, to] = [checkAxes(source, layout.shape), checkAxes(destination, layout.shape)];
  if (from.length !== to.length)
    throw new RangeError(`The axes ${show(from)} need as many places, but got ${show(to)}`);
  const others = [...layout.shape.keys()].filter((axis) => !from.includes(axis));
  return layout.permute(layout.shape.map((_, axis) => from[to.indexOf(axis)] ?? others.shift()));
});

const matrixTranspose = view((layout) => {
  if (layout.shape.length >= 2) return layout.moveAxis(-1, -2);
  throw new RangeError(`x must be […, rows, columns], but is ${show(layout.shape)}`);
});

/** @type {(x: unknown, options?: unknown) => Tensor[]} */
function unstack(x, options) {
  const [{ contents, layout }, { axis = 0 }] = [stateOf('x', x), checkOptions(options, ['axis'])];
  const moved = layout.moveAxis(checkAxis(axis, layout.shape), 0);
  const length = check.checkInteger('The size of that axis', moved.shape[0], 0, MAX_UNSTACKED);
  return Array.from({ length }, (_, i) => contents.viewWith(moved.slice([i])));
}

const copyAs = operator({ arity: 2, build: (call, x, shape) => call.copy(x).reshape(shape) });

/** @type {(x: unknown, shape: unknown, options?: unknown) => Tensor} */
function reshape(x, given, options) {
  const [{ contents, layout }, { copy }] = [stateOf('x', x), checkOptions(options, ['copy'])];
  const shape = shapes.shapeFor(given, layout.length, layout.shape);
  const isCopied = copy === undefined ? !layout.viewAs(shape) : checkBoolean('copy', copy);
  return isCopied ? copyAs(x, shape) : contents.viewWith(layout.reshape(shape));
}

/** @type {(...given: unknown[]) => number[]} */
const broadcastShapes = (...given) =>
  broadcastShape([[], ...given.map((each) => checkShape(each))]);

/** @type {(...tensors: unknown[]) => Tensor[]} */
function broadcastArrays(...tensors) {
  const states = tensors.map((each, i) => stateOf(`tensors[${i}]`, each));
  const shape = checkShape(broadcastShapes(...states.map(({ layout }) => layout.shape)));
  return states.map(({ contents, layout }) => contents.viewWith(layout.broadcastTo(shape)));
}

/** @type {(...args: unknown[]) => Tensor[]} */
function meshgrid(...args) {
  const options = isPlainObject(args.at(-1)) ? args.pop() : undefined;
  const { indexing = 'xy' } = checkOptions(options, ['indexing']);
  const isSwapped = checkChoice('indexing', indexing, { xy: true, ij: false }) && args.length > 1;
  const axisOf = (/** @type {number} */ i) => (isSwapped && i < 2 ? 1 - i : i);
  const lines = args.map((each, i) => stateOf(`tensors[${i}]`, each));
  const misfit = lines.find(({ layout }) => layout.shape.length !== 1);
  if (misfit)
    throw new RangeError(`Each tensor must have one axis, but one is ${show(misfit.layout.shape)}`);
  const shape = checkShape(lines.map((_, i) => lines[axisOf(i)].layout.length));
  return lines.map(({ contents, layout }, i) =>
    contents.viewWith(layout.with(shape, shape.map(() => 0).with(axisOf(i), layout.strides[0]))),
  );
}

exports.broadcastArrays = broadcastArrays;
exports.broadcastShapes = broadcastShapes;
exports.broadcastTo = (/** @type {unknown} */ x, /** @type {unknown} */ shape) =>
  whole(x).broadcastTo(shape);
exports.expandDims = expandDims;
exports.flip = flip;
exports.matrixTranspose = matrixTranspose;
exports.meshgrid = meshgrid;
exports.moveaxis = moveaxis;
exports.permuteDims = (/** @type {unknown} */ x, /** @type {unknown} */ order) =>
  whole(x).transpose(order);
exports.reshape = reshape;
exports.squeeze = squeeze;
exports.unstack = unstack;
