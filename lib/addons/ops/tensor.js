'use strict';

const { CUDAArray } = require('../..');
const { ADOPT, check, findView } = require('../../internal');
const { Layout, alignmentOfView } = require('./layout');
const { checkListable, nested } = require('./lists');
const shapes = require('./shapes');

const { AS_ARRAY, arrayOf, checkJson, disposedError, isObject, typeError } = check;
const { show } = shapes;

/** @import { DType, HostArray, View } from '../../internal' */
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

/** The key of a property that makes a tensor with no values yet equal to no other. */
const IDENTITY = Symbol('identity');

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
    else Object.defineProperty(this, IDENTITY, { value: Symbol('traced'), enumerable: true });
    this.shape = layout.frozen.shape;
    this.strides = layout.frozen.strides;
    this.offset = layout.offset;
    this.length = layout.length;
    this.dtype = contents.type.name;
    this.device = contents.device;
    this.isContiguous = layout.isContiguous;
    Object.freeze(this);
  }

  /** @param {unknown} handle */
  static fromIpcHandle(handle) {
    const expected = 'an IPC handle or its JSON';
    const fields = checkJson('handle', expected, handle);
    if (!isObject(fields) || Array.isArray(fields)) throw typeError('handle', expected, handle);
    const { shape } = typeof fields.toJSON === 'function' ? fields.toJSON() : fields;
    const sizes = shape === undefined ? [-1] : shapes.checkShape(shape);
    const array = CUDAArray.fromIpcHandle(fields);
    try {
      return tensorOver(array, new Layout(shapes.shapeFor(sizes, array.length)), true);
    } catch (error) {
      array.dispose();
      throw error;
    }
  }

  /**
   * Since it has a length, a typed array's constructor or `Array.from` takes it for an array-like,
   * and would find undefined for each element. Any such reader starts here.
   * @returns {never}
   */
  get 0() {
    throw new TypeError(
      'A Tensor has no indexed elements. Use slice() for a part, or toArray() or toList() for its values',
    );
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

  item() {
    checkSingle(this);
    return this.toArray()[0];
  }

  /** @param {unknown} [options] */
  async itemAsync(options) {
    checkSingle(this);
    return (await this.toArrayAsync(options))[0];
  }

  toList() {
    const { shape } = liveState(this).layout;
    checkListable(shape);
    return nested(this.toArray(), shape);
  }

  getIpcHandle() {
    const { shape } = liveState(this).layout;
    // The arrays of cudajs/rapids have a method of their own, which takes no shape.
    return CUDAArray.prototype.getIpcHandle.call(arrayOf(this, 'A tensor to export'), { shape });
  }

  /** @param {string} name */
  [AS_ARRAY](name) {
    const { layout } = liveState(this);
    // For a tensor that is being traced, this throws.
    const { array } = this;
    if (!layout.isContiguous) throw stridedError(name, layout);
    return array;
  }

  toJSON() {
    throw new TypeError(
      'A Tensor is on the GPU, and has no JSON. Use toArray() for its values, or getIpcHandle() to share it',
    );
  }

  /** @param {string} hint */
  [Symbol.toPrimitive](hint) {
    if (hint === 'string') return this.toString();
    throw new TypeError('A Tensor is not a number. Read it first, with item() or toArray()');
  }

  /**
   * @param {unknown} depth how much deeper Node would look
   * @returns {any}
   */
  [Symbol.for('nodejs.util.inspect.custom')](depth) {
    const state = findState(this);
    // Node then prints it as any other object.
    if (!state) return this;
    return require('./printing').describeTensor(state, typeof depth === 'number' && depth < 0);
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
  if (!view) {
    const other = findState(array);
    if (!other) throw typeError('array', 'a CUDAArray', array);
    // While a function is traced, a tensor stands in for each array that it was given.
    if (other.contents.array) return stateOver(arrayOf(array, 'array'), shape);
    if (!other.layout.isContiguous) throw stridedError('array', other.layout);
  }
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

/** @type {(name: string, layout: Layout) => TypeError} */
const stridedError = (name, { shape, strides }) =>
  new TypeError(
    `${name} must be contiguous, but got a Tensor of shape ${show(shape)} with strides ` +
      `${show(strides)}. Use copy() to make one that is`,
  );

/** @param {unknown} tensor */
function checkSingle(tensor) {
  const { length, shape } = liveState(tensor).layout;
  if (length === 1) return;
  throw new RangeError(
    `An item must come from a tensor of one element, but this has the shape ${show(shape)}. ` +
      'Use slice() first, or toList()',
  );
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
