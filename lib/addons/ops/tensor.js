'use strict';

const { ADOPT, check, findView } = require('../../internal');
const { Layout, alignmentOfView } = require('./layout');
const shapes = require('./shapes');

const { disposedError, isObject, typeError } = check;
const { show } = shapes;

/** @import { CUDAArray, DType, HostArray, View } from '../../internal' */
/**
 * What a tensor is made of. The array of one that is only being traced does not exist yet.
 * @typedef {object} Contents
 * @property {DType} type
 * @property {number} device
 * @property {CUDAArray | undefined} array
 * @property {boolean} disposed
 * @property {(layout: Layout) => Tensor} viewWith
 * @property {() => void} checkLive
 */

/** Loaded on first use, since it is made of operators, which are made of tensors. */
const readback = () => require('./readback');

/** @type {Map<unknown, number>} */
const codes = new Map();

/** @param {DType | string} known an element type, or a kind of memory */
const codeOf = (known) => codes.get(known) ?? codes.set(known, codes.size).size - 1;

/** The contents of a tensor that is on the GPU. */
class Stored {
  #code = 0;

  /**
   * @param {CUDAArray} array
   * @param {View} view
   */
  constructor(array, view) {
    this.array = array;
    this.view = view;
    this.type = view.type;
    this.device = view.storage.device;
  }

  /** All of it that a plan depends on, as one number. Each part but the device is below 32. */
  get code() {
    const { type, device, view } = this;
    return (this.#code ||=
      ((device * 32 + codeOf(type)) * 32 + codeOf(view.storage.kind)) * 32 + alignmentOfView(view));
  }

  get disposed() {
    return this.array.disposed;
  }

  checkLive() {
    this.view.liveId();
  }

  /** @param {Layout} layout */
  viewWith(layout) {
    return tensorOver(this.array, layout);
  }
}

/**
 * @typedef {object} State
 * @property {Contents} contents
 * @property {Layout} layout
 * @property {{ dispose(): void } | undefined} owned what disposing the tensor frees
 * @property {boolean} isDisposed
 */

/** @type {(value: unknown) => State | undefined} */
let findState;

class Tensor {
  /** @type {State} */
  #state;

  /**
   * @param {unknown} array
   * @param {unknown} [shape]
   * @param {State} [given]
   */
  constructor(array, shape, given) {
    const state = array === ADOPT && given ? given : stateOver(array, shape);
    const { contents, layout } = state;
    this.#state = state;
    // An own property, which is how a scope finds the array of a tensor that is returned.
    if (contents.array) this.array = contents.array;
    this.shape = layout.frozen.shape;
    this.strides = layout.frozen.strides;
    this.offset = layout.offset;
    this.length = layout.length;
    this.dtype = contents.type.name;
    this.device = contents.device;
    this.isContiguous = layout.isContiguous;
    Object.freeze(this);
  }

  get disposed() {
    return this.#state.isDisposed || this.#state.contents.disposed;
  }

  dispose() {
    this.#state.isDisposed = true;
    this.#state.owned?.dispose();
  }

  [Symbol.dispose]() {
    this.dispose();
  }

  /** @param {unknown} shape */
  reshape(shape) {
    const { contents, layout } = liveState(this);
    return contents.viewWith(layout.reshape(shapes.shapeFor(shape, layout.length, layout.shape)));
  }

  /** @param {unknown} [order] */
  transpose(order) {
    const { contents, layout } = liveState(this);
    const { shape } = layout;
    const axes =
      order === undefined
        ? shape.map((_, axis) => shape.length - 1 - axis)
        : shapes.checkAxes(order, shape);
    if (axes.length !== shape.length)
      throw new RangeError(`The order ${show(axes)} must name each axis of ${show(shape)}`);
    return contents.viewWith(layout.permute(axes));
  }

  /** @param {unknown[]} ranges */
  slice(...ranges) {
    const { contents, layout } = liveState(this);
    return contents.viewWith(layout.slice(ranges));
  }

  /** @param {unknown} given */
  broadcastTo(given) {
    const { contents, layout } = liveState(this);
    const shape = shapes.checkShape(given);
    if (!shapes.isSameShape(shapes.broadcastShape([layout.shape, shape]), shape))
      throw new RangeError(`The shape ${show(layout.shape)} does not broadcast to ${show(shape)}`);
    return contents.viewWith(layout.broadcastTo(shape));
  }

  /** @returns {HostArray} */
  toArray() {
    const { layout } = liveState(this);
    const array = /** @type {CUDAArray} */ (this.array);
    return layout.isContiguous ? array.toArray() : readback().read(array, layout);
  }

  /**
   * @param {unknown} [options]
   * @returns {Promise<HostArray>}
   */
  async toArrayAsync(options) {
    const { layout } = liveState(this);
    const array = /** @type {CUDAArray} */ (this.array);
    if (layout.isContiguous) return array.toArrayAsync(options);
    return readback().readAsync(array, layout, options);
  }

  toJSON() {
    throw new TypeError(
      'A Tensor is on the GPU, and has no JSON. Use toArray() for its values, or its array’s getIpcHandle() to share it',
    );
  }

  /** @param {string} hint */
  [Symbol.toPrimitive](hint) {
    if (hint === 'string') return this.toString();
    throw new TypeError('A Tensor is not a number. Read it first, with toArray()[0]');
  }

  [Symbol.for('nodejs.util.inspect.custom')]() {
    return `Tensor(${this.dtype}, ${show(this.shape)}) on device ${this.device}${this.disposed ? ' <disposed>' : ''}`;
  }

  static {
    findState = (value) => (isObject(value) && #state in value ? value.#state : undefined);
  }
}

/**
 * Reads the constructor's arguments.
 * @type {(array: unknown, shape: unknown) => State}
 */
function stateOver(array, shape) {
  const view = findView(array);
  // While a function is traced, a tensor stands in for each array that it was given.
  const traced = findState(array);
  if (!view && !(traced && !traced.contents.array && traced.layout.isContiguous))
    throw typeError('array', 'a CUDAArray', array);
  const { contents, layout } = view
    ? {
        contents: new Stored(/** @type {CUDAArray} */ (array), view),
        layout: new Layout([view.length]),
      }
    : liveState(array);
  contents.checkLive();
  const sizes = shapes.shapeFor(shape ?? [-1], layout.length);
  return { contents, layout: layout.reshape(sizes), owned: undefined, isDisposed: false };
}

/** @param {State} state */
function checkState(state) {
  if (state.isDisposed) throw disposedError('The tensor has been disposed');
  state.contents.checkLive();
  return state;
}

/** @param {unknown} tensor */
function liveState(tensor) {
  const state = findState(tensor);
  if (!state) throw typeError('this', 'a Tensor', tensor);
  return checkState(state);
}

/**
 * The state of a tensor, or of an array, which is taken as one-dimensional. It throws for one that
 * has been disposed.
 * @param {unknown} value
 * @returns {State | undefined}
 */
function findOperand(value) {
  const state = findState(value);
  if (state) return checkState(state);
  const view = findView(value);
  if (!view) return undefined;
  const contents = new Stored(/** @type {CUDAArray} */ (value), view);
  return checkState({
    contents,
    layout: new Layout([view.length]),
    owned: undefined,
    isDisposed: false,
  });
}

/**
 * Its array is just the range that it reaches, so that overlaps and claims are judged closely.
 * @param {CUDAArray} whole
 * @param {Layout} layout within that
 * @param {boolean} [isOwner]
 * @returns {Tensor}
 */
function tensorOver(whole, layout, isOwner = false) {
  const [begin, end] = layout.range;
  let view = /** @type {View} */ (findView(whole));
  let array = whole;
  if (!isOwner || end - begin < view.length) {
    array = whole.subarray(begin, end);
    view = /** @type {View} */ (findView(array));
    const offset = layout.length === 0 ? 0 : layout.offset - begin;
    if (offset !== layout.offset) layout = layout.with(layout.shape, layout.strides, offset);
  }
  const owned = isOwner ? whole : undefined;
  return new Tensor(ADOPT, undefined, {
    contents: new Stored(array, view),
    layout,
    owned,
    isDisposed: false,
  });
}

exports.Stored = Stored;
exports.Tensor = Tensor;
exports.findOperand = findOperand;
exports.isOperand = (/** @type {unknown} */ value) => Boolean(findState(value) ?? findView(value));
exports.tensorOver = tensorOver;
