'use strict';

const { clampRange, scope } = require('../..');
const { ADOPT, DTYPES, allocateOnStream, check, findView, viewOf } = require('../../internal');
const shapes = require('./shapes');

const { checkInteger, disposedError, isObject, rangeError, typeError } = check;

/** @import { CUDAArray } from '../../internal' */
/** @import { DType } from '../../internal' */
/** @import { Shape } from './shapes' */
/** @typedef {{ shape: Shape, strides: Shape, offset: number, isOwner?: boolean }} Layout */

const { packedStrides, show, sizeOf } = shapes;

/**
 * The strides that show the same elements in another shape, if there are any.
 * @param {Tensor} tensor
 * @param {Shape} shape
 */
function stridesAs(tensor, shape) {
  if (tensor.isContiguous) return packedStrides(shape);
  const runs = shapes.mergeAxes(tensor.shape, [tensor.strides]);
  const strides = shape.map(() => 0);
  for (let axis = shape.length - 1; axis >= 0; axis--) {
    if (shape[axis] === 1) continue;
    const [run] = runs;
    if (run.size % shape[axis] !== 0) return undefined;
    strides[axis] = run.steps[0];
    run.steps[0] *= shape[axis];
    if ((run.size /= shape[axis]) === 1) runs.shift();
  }
  return strides;
}

/**
 * Reads [begin, end, step] as Python reads a slice.
 * @param {unknown[]} range
 * @param {number} size
 */
function resolveRange(range, size) {
  const [begin, end, step = 1] = Array.from(range, (value) =>
    value == null
      ? undefined
      : checkInteger("A range's begin, end or step", value, -Number.MAX_SAFE_INTEGER),
  );
  if (step === 0) throw rangeError("A range's step", 'other than 0', step);
  /** @type {(index: number | undefined, otherwise: number) => number} */
  const backwards = (index, otherwise) =>
    index === undefined
      ? otherwise
      : Math.min(Math.max(index < 0 ? index + size : index, -1), size - 1);
  const [first, last] =
    step > 0 ? clampRange(size, begin, end) : [backwards(begin, size - 1), backwards(end, -1)];
  return { first, step, count: Math.max(Math.ceil((last - first) / step), 0) };
}

/** @type {(value: unknown) => boolean} throws for one that is disposed */
let isLiveTensor;

class Tensor {
  #isOwner;
  #isDisposed = false;

  /**
   * @param {unknown} array
   * @param {unknown} [shape]
   * @param {Layout} [layout]
   */
  constructor(array, shape, layout) {
    const view = findView(array);
    if (!view) throw typeError('array', 'a CUDAArray', array);
    view.liveId();
    if (shape !== ADOPT || !layout) {
      const sizes = shapes.shapeFor(
        shape ?? [-1],
        view.length,
        `an array of ${view.length} elements`,
      );
      layout = { shape: sizes, strides: packedStrides(sizes), offset: 0 };
    }
    this.#isOwner = layout.isOwner;
    // An own property, which is how a scope finds the array of a tensor that is returned.
    this.array = /** @type {CUDAArray} */ (array);
    this.shape = layout.isOwner ? layout.shape : Object.freeze(layout.shape);
    this.strides = layout.isOwner ? layout.strides : Object.freeze(layout.strides);
    this.offset = layout.offset;
    this.length = sizeOf(this.shape);
    this.dtype = view.type.name;
    this.device = view.storage.device;
    this.isContiguous = this.length < 2 || shapes.isPacked(this.shape, this.strides);
    Object.freeze(this);
  }

  get disposed() {
    return this.#isDisposed || this.array.disposed;
  }

  dispose() {
    this.#isDisposed = true;
    if (this.#isOwner) this.array.dispose();
  }

  [Symbol.dispose]() {
    this.dispose();
  }

  /** @param {unknown} given */
  reshape(given) {
    const shape = shapes.shapeFor(given, this.length, show(this.shape));
    const strides = stridesAs(this, shape);
    if (strides) return viewWith(this, shape, strides);
    throw new RangeError(
      `The strides of this ${show(this.shape)} allow no view as ${show(shape)}. Reshape a copy()`,
    );
  }

  /** @param {unknown} [order] */
  transpose(order) {
    const { shape, strides } = this;
    const axes = order === undefined ? [...shape.keys()].reverse() : shapes.checkAxes(order, shape);
    if (axes.length !== shape.length)
      throw new RangeError(`The order ${show(axes)} must name each axis of ${show(shape)}`);
    return viewWith(
      this,
      axes.map((axis) => shape[axis]),
      axes.map((axis) => strides[axis]),
    );
  }

  /** @param {unknown[]} ranges */
  slice(...ranges) {
    checkInteger(
      `The number of ranges for ${show(this.shape)}`,
      ranges.length,
      0,
      this.shape.length,
    );
    let { offset } = this;
    const kept = this.shape.flatMap((size, axis) => {
      const [range, stride] = [ranges[axis] ?? [], this.strides[axis]];
      if (typeof range === 'number') {
        offset +=
          stride *
          ((checkInteger(`An index along axis ${axis}`, range, -size, size - 1) + size) % size);
        return [];
      }
      if (!Array.isArray(range) || range.length > 3)
        throw typeError('A range', 'an index, [begin, end, step] or null', range);
      const { first, step, count } = resolveRange(range, size);
      offset += stride * first;
      return [[count, count > 1 ? stride * step : stride]];
    });
    return viewWith(
      this,
      kept.map(([size]) => size),
      kept.map(([, stride]) => stride),
      offset,
    );
  }

  /** @param {unknown} given */
  broadcastTo(given) {
    const shape = shapes.checkShape(given);
    if (!shapes.isSameShape(shapes.broadcastShape([this.shape, shape]), shape)) {
      throw new RangeError(`The shape ${show(this.shape)} does not broadcast to ${show(shape)}`);
    }
    return viewWith(this, shape, shapes.broadcastStrides(this, shape));
  }

  /** @returns {import('../../internal').HostArray} */
  toArray() {
    if (checkTensor('this', this).isContiguous) return this.array.toArray();
    // Reading an element waits for the array's work on every stream, which a kernel would not.
    this.array.at(0);
    return scope(() => require('./arithmetic').copy(this).toArray());
  }

  /** @param {unknown} [options] */
  async toArrayAsync(options) {
    if (checkTensor('this', this).isContiguous) return this.array.toArrayAsync(options);
    await this.array.subarray(0, 1).toArrayAsync(options);
    const packed = require('./arithmetic').copy(this);
    return packed.array.toArrayAsync(options).finally(() => packed.dispose());
  }

  [Symbol.for('nodejs.util.inspect.custom')]() {
    return `Tensor(${this.dtype}, ${show(this.shape)}) on device ${this.device}${this.disposed ? ' <disposed>' : ''}`;
  }

  static {
    isLiveTensor = (value) => {
      if (!isObject(value) || !(#isOwner in value)) return false;
      if (value.#isDisposed) throw disposedError('The tensor has been disposed');
      findView(value.array)?.liveId();
      return true;
    };
  }
}

/**
 * @param {string} name
 * @param {unknown} value a tensor, or an array, which is taken as one-dimensional
 * @returns {Tensor}
 */
function checkTensor(name, value) {
  if (findView(value)) return new Tensor(value);
  if (!isLiveTensor(value)) throw typeError(name, 'a Tensor or a CUDAArray', value);
  return /** @type {Tensor} */ (value);
}

/**
 * Its array is just the range that it reaches, so that overlaps and claims are judged closely.
 * @type {(tensor: Tensor, shape: Shape, strides: Shape, offset?: number) => Tensor}
 */
function viewWith(tensor, shape, strides, offset = tensor.offset) {
  const { array } = checkTensor('this', tensor);
  const [low, high] = [Math.min, Math.max].map((pick) =>
    shape.reduce((sum, size, axis) => sum + pick((size - 1) * strides[axis], 0), offset),
  );
  if (sizeOf(shape) === 0)
    return new Tensor(array.subarray(0, 0), ADOPT, { shape, strides, offset: 0 });
  return new Tensor(array.subarray(low, high + 1), ADOPT, { shape, strides, offset: offset - low });
}

/**
 * A tensor that the stream will write first.
 * @param {{ shape: Shape, strides: Shape }} layout a packed one, in frozen arrays
 * @param {DType} type
 * @param {number} device
 * @param {number} streamId
 */
function allocate({ shape, strides }, type, device, streamId) {
  const array = allocateOnStream(type, sizeOf(shape), device, streamId);
  return new Tensor(array, ADOPT, { shape, strides, offset: 0, isOwner: true });
}

/** @param {Tensor} tensor */
const typeOf = (tensor) => DTYPES[/** @type {keyof typeof DTYPES} */ (tensor.dtype)];

/** @type {(a: Tensor, b: Tensor) => boolean} whether the ranges that they reach share a byte */
const overlap = (a, b) => viewOf(a.array).overlaps(viewOf(b.array));

exports.Tensor = Tensor;
exports.allocate = allocate;
exports.checkTensor = checkTensor;
exports.overlap = overlap;
exports.typeOf = typeOf;
exports.viewWith = viewWith;
