'use strict';

// Where a tensor's elements lie in its array, and the views that only change that.

const { clampRange } = require('../..');
const { check } = require('../../internal');
const { PACK_BYTES } = require('./constants');
const shapes = require('./shapes');

const { checkInteger, rangeError, typeError } = check;
const { packedStrides, show, sizeOf } = shapes;

/** @import { View } from '../../internal' */
/** @import { Shape } from './shapes' */

/**
 * Reads [begin, end, step] as Python reads a slice.
 * @param {unknown[]} range
 * @param {number} size
 */
function resolveRange(range, size) {
  const [begin, end, step = 1] = [range[0], range[1], range[2]].map((value) =>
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

/** Nothing changes one once it is made. */
class Layout {
  /** @type {{ shape: Shape, strides: Shape } | undefined} */
  #frozen;

  /**
   * @param {Shape} shape
   * @param {Shape} strides
   * @param {number} offset of the first element
   */
  constructor(shape, strides = packedStrides(shape), offset = 0) {
    this.shape = shape;
    this.strides = strides;
    this.offset = offset;
    this.length = sizeOf(shape);
    this.isContiguous = this.length < 2 || shapes.isPacked(shape, strides);
  }

  /**
   * The copies that users get. V8 runs the methods of a frozen array slowly.
   * @returns {{ shape: Shape, strides: Shape }}
   */
  get frozen() {
    return (this.#frozen ??= {
      shape: Object.freeze(this.shape.slice()),
      strides: Object.freeze(this.strides.slice()),
    });
  }

  /** @returns {[begin: number, end: number]} the elements of the array that it reaches */
  get range() {
    if (this.length === 0) return [0, 0];
    const { shape, strides } = this;
    let [begin, end] = [this.offset, this.offset + 1];
    for (let axis = 0; axis < shape.length; axis++) {
      const extent = (shape[axis] - 1) * strides[axis];
      if (extent < 0) begin += extent;
      else end += extent;
    }
    return [begin, end];
  }

  /**
   * Another layout over the same array.
   * @param {Shape} shape
   * @param {Shape} strides
   * @returns {this}
   */
  with(shape, strides, offset = this.offset) {
    return /** @type {this} */ (new Layout(shape, strides, offset));
  }

  /**
   * The same elements in another shape, if the strides allow it.
   * @param {Shape} shape
   */
  viewAs(shape) {
    if (this.isContiguous) return this.with(shape, packedStrides(shape));
    const runs = shapes.mergeAxes(this.shape, [this.strides]);
    const strides = shape.map(() => 0);
    for (let axis = shape.length - 1; axis >= 0; axis--) {
      if (shape[axis] === 1) continue;
      const [run] = runs;
      if (run.size % shape[axis] !== 0) return undefined;
      strides[axis] = run.steps[0];
      run.steps[0] *= shape[axis];
      if ((run.size /= shape[axis]) === 1) runs.shift();
    }
    return this.with(shape, strides);
  }

  /** @param {Shape} shape */
  reshape(shape) {
    const view = this.viewAs(shape);
    if (view) return view;
    throw new RangeError(
      `The strides of this ${show(this.shape)} allow no view as ${show(shape)}. Reshape a copy()`,
    );
  }

  /** @param {readonly number[]} order each axis once */
  permute(order) {
    return this.with(
      order.map((axis) => this.shape[axis]),
      order.map((axis) => this.strides[axis]),
    );
  }

  /**
   * With one axis moved, and the others in their order. Either number may count from the end.
   * @param {number} from
   * @param {number} to
   */
  moveAxis(from, to) {
    const order = [...this.shape.keys()];
    const moved = order.splice(from, 1);
    return this.permute(order.toSpliced(to < 0 ? to + this.shape.length : to, 0, ...moved));
  }

  /**
   * With a new axis of one element.
   * @param {number} axis
   */
  withAxis(axis) {
    return this.with(this.shape.toSpliced(axis, 0, 1), this.strides.toSpliced(axis, 0, 0));
  }

  /** @param {unknown[]} ranges as a user gives them */
  slice(ranges) {
    if (ranges.length > this.shape.length)
      checkInteger(
        `The number of ranges for ${show(this.shape)}`,
        ranges.length,
        0,
        this.shape.length,
      );
    const [shape, strides] = /** @type {number[][]} */ ([[], []]);
    let { offset } = this;
    this.shape.forEach((size, axis) => {
      const [range, stride] = [ranges[axis] ?? [], this.strides[axis]];
      if (typeof range === 'number') {
        const index = checkInteger(`An index along axis ${axis}`, range, -size, size - 1);
        offset += stride * ((index + size) % size);
        return;
      }
      if (!Array.isArray(range) || range.length > 3)
        throw typeError('A range', 'an index, [begin, end, step] or null', range);
      const { first, step, count } = resolveRange(range, size);
      offset += stride * first;
      shape.push(count);
      strides.push(count > 1 ? stride * step : stride);
    });
    return this.with(shape, strides, offset);
  }

  /** @param {Shape} shape one that it broadcasts to */
  broadcastTo(shape) {
    return this.with(shape, shapes.broadcastStrides(this, shape));
  }
}

/** @type {(a: number, b?: number) => number} the greatest power of two, up to a pack's size, that divides both */
function alignmentOf(a, b = 0) {
  const bits = a | b | PACK_BYTES;
  return bits & -bits;
}

/**
 * The driver's own allocations are aligned, so their address need not be asked for.
 * @param {View} view
 */
const alignmentOfView = (view) =>
  alignmentOf(view.storage.kind === 'device' ? view.byteOffset : view.address);

exports.Layout = Layout;
exports.alignmentOf = alignmentOf;
exports.alignmentOfView = alignmentOfView;
