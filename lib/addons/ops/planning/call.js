'use strict';

// What an operator is written with. It only ever computes new regions from its inputs. Whatever goes
// into the caller's own tensors is copied there last, and fusion removes that copy where it safely
// can. So no operator has to think of an `out` that is strided, or that overlaps an input.

const { DTYPES } = require('../../../internal');
const { MapNode } = require('../nodes/map');
const { ReduceNode } = require('../nodes/reduce');
const { broadcastShape, isSameShape, show } = require('../shapes');
const { widened } = require('../types');
const { Scalar, Varying, apply, partsOf, substitute } = require('./expression');
const { Node } = require('./node');
const { Region } = require('./region');

/** @import { DType } from '../../../internal' */
/** @import { Reduction } from '../nodes/reduce' */
/** @import { Shape } from '../shapes' */
/** @import { Operation } from './expression' */
/** @import { Conversion, Trace } from './trace' */

/** @param {Operation} formula */
const shapeOf = (formula) => broadcastShape(partsOf(formula).regions.map(({ shape }) => shape));

/** @type {(formula: Operation, shape: Shape) => Operation} */
const broadcast = (formula, shape) => substitute(formula, (region) => region.broadcastTo(shape));

/** @param {Region} region */
const same = (region) => apply('Same', widened(region.type), region);

/** @type {(name: string, target: Region) => void} */
function checkWritable(name, { length, shape, strides }) {
  if (length > 0 && strides.some((stride, axis) => stride === 0 && shape[axis] > 1)) {
    throw new RangeError(
      `${name} must not be broadcast, since its elements would be written many times`,
    );
  }
}

class Call {
  /** @type {[target: Region, value: Region][]} */
  #writes = [];

  /**
   * @param {Trace} trace
   * @param {Readonly<Record<string, unknown>>} options
   */
  constructor(trace, options) {
    this.trace = trace;
    this.options = options;
  }

  /**
   * @param {number | bigint | Varying} given
   * @param {Conversion} conversion
   */
  scalar(given, conversion) {
    const { type, convert } = conversion;
    if (!(given instanceof Varying)) return new Scalar(type, convert(given));
    this.trace.conversions[given.index] = conversion;
    return new Scalar(type, convert(given.value), given.index);
  }

  /**
   * Stores a formula's values in part of a region that this call has allocated.
   * @param {Region} target
   * @param {Operation} formula
   */
  fill(target, formula) {
    this.trace.add(new MapNode(broadcast(formula, target.shape), target));
    return target;
  }

  /**
   * A formula's values, over the shape to which its regions broadcast.
   * @param {Operation} formula
   * @param {DType} type
   * @param {Shape} [shape]
   */
  map(formula, type, shape = shapeOf(formula)) {
    return this.fill(this.trace.allocate(shape, type), formula);
  }

  /**
   * @param {number | bigint | Scalar} value
   * @param {Shape} shape
   * @param {DType} type
   */
  full(value, shape, type) {
    return this.map(apply('Same', widened(type), value), type, shape);
  }

  /**
   * For a formula: the numbers from 0 up to `length`, which take no memory.
   * @param {number} length
   */
  positions(length) {
    const { variable } = this.trace.allocate([0], DTYPES.int64);
    variable.isCounter = true;
    return new Region(variable, [length]);
  }

  /**
   * The region itself, if it has that type.
   * @param {Region} region
   * @param {DType} type
   */
  cast(region, type) {
    return region.type === type ? region : this.map(same(region), type, region.shape);
  }

  /** @param {Region} region */
  copy(region) {
    return this.map(same(region), region.type, region.shape);
  }

  /** @param {Region} region */
  contiguous(region) {
    return region.isContiguous ? region : this.copy(region);
  }

  /**
   * A view, or else a copy.
   * @param {Region} region
   * @param {Shape} shape
   */
  reshape(region, shape) {
    return region.viewAs(shape) ?? this.copy(region).reshape(shape);
  }

  /**
   * Reduces a formula, and keeps those axes with a size of 1.
   * @param {Operation} formula
   * @param {Reduction} reduction
   * @param {DType} type
   */
  reduce(formula, reduction, type) {
    const shape = shapeOf(formula);
    const kept = shape.map((size, axis) => (reduction.axes.includes(axis) ? 1 : size));
    const out = this.trace.allocate(reduction.fold === 'Spread' ? [...kept, 2] : kept, type);
    this.trace.add(new ReduceNode(broadcast(formula, shape), shape, reduction, out));
    return out;
  }

  /**
   * Work that takes no part in fusion.
   * @param {string} name
   * @param {Region[]} inputs
   * @param {[Shape, DType][]} results
   * @param {NonNullable<Node['emit']>} lower
   */
  compute(name, inputs, results, lower) {
    const outputs = results.map(([shape, type]) => this.trace.allocate(shape, type));
    this.trace.add(new Node(name, inputs, [...outputs], lower));
    return outputs;
  }

  /**
   * Checks that one of the caller's tensors can take a value, which it gets in `finish`.
   * @param {string} name
   * @param {Region} given
   * @param {Region} value which this call made
   * @param {boolean} accumulate
   * @returns {Region} the target
   */
  write(name, given, value, accumulate) {
    const { shape, type } = value;
    const isReshaped = this.trace.shapeless.has(given) && given.length === value.length;
    const target = isReshaped ? given.reshape(shape) : given;
    if (target.type !== type || !isSameShape(target.shape, shape)) {
      const Class = target.type === type ? RangeError : TypeError;
      throw new Class(`${name} must be ${type.name} ${show(shape)}, but is ${target}`);
    }
    checkWritable(name, target);
    const total = accumulate ? this.map(apply('Add', widened(type), target, value), type) : value;
    this.#writes.push([target, total]);
    return target;
  }

  finish() {
    for (const [target, value] of this.#writes) {
      const { variable } = target;
      const isReplaced =
        !variable.view && target.isWhole && value.isWhole && this.#writes.length === 1;
      if (isReplaced) variable.successor = value.variable;
      else this.fill(target, same(value));
    }
  }
}

exports.Call = Call;
exports.checkWritable = checkWritable;
exports.same = same;
