'use strict';

// The work of one call of an operator, or of a fused function, before any of it has been run.

const { sizeOf } = require('../shapes');
const { Region, Variable } = require('./region');

/** @import { CUDAArray, DType, View } from '../../../internal' */
/** @import { Shape } from '../shapes' */
/** @import { State, Stored } from '../tensor' */
/** @import { Node } from './node' */
/**
 * How a run turns one of its numbers into a kernel's parameter.
 * @typedef {{ type: DType, convert: (value: number | bigint) => number | bigint }} Conversion
 */

class Trace {
  /** @type {Node[]} */
  nodes = [];
  /**
   * The caller's arrays: first the arguments', and then those that a fused function found elsewhere.
   * @type {{ variable: Variable, view: View, array: CUDAArray }[]}
   */
  bound = [];
  /**
   * The arrays that a run allocates and gives to the caller.
   * @type {Variable[]}
   */
  results = [];
  /** @type {Conversion[]} */
  conversions = [];
  /**
   * The tensor that each region of a bound variable was made for, and is given back as.
   * @type {Map<Region, unknown>}
   */
  operands = new Map();
  /**
   * The regions that stand for plain arrays, which as an `out` may take any shape.
   * @type {Set<Region>}
   */
  shapeless = new Set();
  /**
   * The regions that operators gave as results, as opposed to views of those.
   * @type {Set<Region>}
   */
  originals = new Set();
  /** @type {number | undefined} */
  device = undefined;

  /**
   * @param {unknown[]} operands
   * @param {State[]} states
   * @param {unknown} stream
   */
  constructor(operands, states, stream) {
    this.inputs = operands.map((operand, i) => this.bind(operand, states[i]));
    this.stream = stream;
  }

  /**
   * @param {unknown} operand a tensor or an array that is on the GPU
   * @param {State} state
   */
  bind(operand, { contents, layout }) {
    const { array, view: own, device } = /** @type {Stored} */ (contents);
    // A scope may end a view that a fused function made, while the memory lasts.
    const view = own.part(0, own.length, own.storage.lifetime);
    const variable = new Variable(view.type, view.length, device, view);
    const region = new Region(variable, layout.shape, layout.strides, layout.offset);
    this.bound.push({ variable, view, array });
    this.operands.set(region, operand);
    if (operand === array) this.shapeless.add(region);
    return region;
  }

  /**
   * Says where an operator's work goes.
   * @param {number} device
   * @param {unknown} stream
   */
  place(device, stream) {
    if (device !== (this.device ?? device)) {
      throw new TypeError(
        `A fused function runs on one device, but this one uses ${this.device} and ${device}`,
      );
    }
    if (stream !== undefined && stream !== (this.stream ?? stream))
      throw new TypeError('A fused function runs on one stream, but this one uses several');
    this.device = device;
    this.stream ??= stream;
  }

  /**
   * A new contiguous region, with nothing in it.
   * @param {Shape} shape
   * @param {DType} type
   */
  allocate(shape, type) {
    return new Region(new Variable(type, sizeOf(shape), Number(this.device)), shape);
  }

  /** @param {Region} region one that the caller gets */
  keep({ variable }) {
    if (!variable.isTemporary) return;
    variable.isResult = true;
    this.results.push(variable);
  }

  /** @param {Node} node */
  add(node) {
    if (node.outputs[0].length > 0) this.nodes.push(node);
  }
}

exports.Trace = Trace;
