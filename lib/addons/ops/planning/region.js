'use strict';

// What operators work on while a plan is made, in place of arrays and tensors.

const { PACK_BYTES } = require('../constants');
const { Layout, alignmentOf, alignmentOfView } = require('../layout');
const { isSameShape, mergeAxes, packedStrides, show } = require('../shapes');

/** @import { DType, View } from '../../../internal' */
/** @import { Shape } from '../shapes' */

/** Stands for an array: one of the caller's, or one that each run of the plan allocates. */
class Variable {
  /** Whether it has no memory, and each of its elements is its own position. Only formulas read one. */
  isCounter = false;
  /** Whether the caller gets it. */
  isResult = false;
  /**
   * The variable that holds its contents from now on, once all of it has been overwritten.
   * @type {Variable | undefined}
   */
  successor = undefined;

  /**
   * @param {DType} type
   * @param {number} length
   * @param {number} device
   * @param {View} [view] the caller's array, in the call that the plan is made for
   */
  constructor(type, length, device, view) {
    this.type = type;
    this.length = length;
    this.device = device;
    this.view = view;
    this.alignment = view ? alignmentOfView(view) : PACK_BYTES;
  }

  /** Whether only the plan's own steps see it. */
  get isTemporary() {
    return !this.view && !this.isResult;
  }
}

/** Stands for a tensor. */
class Region extends Layout {
  /**
   * @param {Variable} variable
   * @param {Shape} shape
   * @param {Shape} [strides]
   * @param {number} [offset]
   */
  constructor(variable, shape, strides, offset) {
    super(shape, strides, offset);
    this.variable = variable;
    this.type = variable.type;
  }

  /** That of its first element's address, in bytes. */
  get alignment() {
    return alignmentOf(this.variable.alignment, this.offset * this.type.bytes);
  }

  /** Whether it is all of its variable, in order. */
  get isWhole() {
    return this.isContiguous && this.length === this.variable.length;
  }

  /**
   * @override
   * @param {Shape} shape
   * @param {Shape} strides
   */
  with(shape, strides, offset = this.offset) {
    return /** @type {this} */ (new Region(this.variable, shape, strides, offset));
  }

  /**
   * Whether the two step through their arrays alike.
   * @param {Region} other
   */
  hasStridesOf(other) {
    return (
      isSameShape(this.shape, other.shape) &&
      this.strides.every((stride, axis) => this.shape[axis] === 1 || stride === other.strides[axis])
    );
  }

  /** @param {Region} other */
  isSameAs(other) {
    return (
      this.variable === other.variable && this.offset === other.offset && this.hasStridesOf(other)
    );
  }

  /**
   * Takes `view` to be a view of a packed copy of this, and finds its elements here.
   * @param {Region} view
   * @returns {Region | undefined} nothing, if no strides can reach them
   */
  seenThrough(view) {
    const runs = mergeAxes(this.shape, [packedStrides(this.shape), this.strides]);
    const digits = runs.map(({ size, steps }) => Math.floor(view.offset / steps[0]) % size);
    const [lows, highs] = [[...digits], [...digits]];
    const strides = view.strides.map((stride, axis) => {
      if (stride === 0 || view.shape[axis] === 1) return 0;
      const run = runs.findLastIndex(({ steps }) => steps[0] <= Math.abs(stride));
      const step = stride / runs[run].steps[0];
      (step > 0 ? highs : lows)[run] += Number.isInteger(step)
        ? step * (view.shape[axis] - 1)
        : NaN;
      return step * runs[run].steps[1];
    });
    // A digit that left its run would carry into the next, whose steps are different.
    if (!runs.every(({ size }, run) => lows[run] >= 0 && highs[run] < size)) return undefined;
    const offset = runs.reduce((sum, { steps }, run) => sum + digits[run] * steps[1], this.offset);
    return this.with(view.shape, strides, offset);
  }

  /** @override */
  toString() {
    return `${this.type.name} ${show(this.shape)}`;
  }
}

// An error that refuses one as an argument should name what the user passed.
Object.defineProperty(Region, 'name', { value: 'Tensor' });

exports.Region = Region;
exports.Variable = Variable;
