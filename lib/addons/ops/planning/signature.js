'use strict';

// Splits a call's arguments in two: a key that holds all that a plan depends on, and the arrays,
// scalars and stream that the plan is run with.

const { isMap } = require('node:util').types;
const { CUDAStream } = require('../../..');
const { Stored, findOperand } = require('../tensor');
const { Key, Mark } = require('./key');
const { MAX_DEPTH, MAX_MEMBERS, isRecord, tooLargeError } = require('./tree');

/** @import { View } from '../../../internal' */
/** @import { State } from '../tensor' */

/** Up to this many tensors, searching a list for a repeated one is quicker than making a Map. */
const SHORT_LIST = 8;

const [ARRAY, TENSOR, REPEAT, STREAM, FUNCTION, REAL, WHOLE, BIG, LIST, RECORD, MAP, END] =
  Array.from({ length: 12 }, () => new Mark());

/** @type {WeakMap<Function, number>} */
const functionIds = new WeakMap();
let functionCount = 0;

class Signature {
  key = new Key();
  /**
   * Each different tensor or array, as it was given.
   * @type {unknown[]}
   */
  operands = [];
  /** @type {State[]} */
  states = [];
  /** @type {View[]} */
  views = [];
  /** @type {(number | bigint)[]} */
  scalars = [];
  /** @type {CUDAStream[]} */
  streams = [];
  /**
   * Something that no key can stand for, such as an instance of a class.
   * @type {unknown}
   */
  opaque = undefined;
  #members = 0;
  /** @type {Map<unknown, number> | undefined} */
  #indices;

  /** @param {unknown} operand */
  indexOf(operand) {
    if (this.operands.length <= SHORT_LIST) return this.operands.indexOf(operand);
    this.#indices ??= new Map(this.operands.map((each, index) => [each, index]));
    return this.#indices.get(operand) ?? -1;
  }

  /**
   * Adds a value, or only the kind of a number, whose value one plan takes anew for each run.
   * @param {unknown} value
   */
  addVarying(value) {
    if (typeof value !== 'number' && typeof value !== 'bigint') return this.add(value);
    this.scalars.push(value);
    this.key.addMark(typeof value === 'bigint' ? BIG : Number.isInteger(value) ? WHOLE : REAL);
  }

  /** @param {unknown} value */
  add(value, depth = 0) {
    if (++this.#members > MAX_MEMBERS || depth > MAX_DEPTH) throw tooLargeError();
    if (typeof value === 'object' && value !== null) {
      this.#addObject(value, depth + 1);
    } else if (typeof value === 'function') {
      if (!functionIds.has(value)) functionIds.set(value, functionCount++);
      this.key.addMark(FUNCTION);
      this.key.addValue(functionIds.get(value));
    } else if (typeof value === 'symbol') {
      this.opaque = value;
    } else {
      this.key.addValue(value);
    }
  }

  /**
   * @param {object} value
   * @param {number} depth
   */
  #addObject(value, depth) {
    const state = findOperand(value);
    if (state) return this.#addOperand(value, state);
    if (Array.isArray(value)) {
      this.key.addMark(LIST);
      for (let i = 0; i < value.length; i++) this.add(value[i], depth);
    } else if (value instanceof CUDAStream) {
      if (!this.streams.includes(value)) this.streams.push(value);
      this.key.addMark(STREAM);
      this.key.addWhole(value.device);
    } else if (isRecord(value)) {
      this.key.addMark(RECORD);
      for (const name in value) {
        this.add(name);
        this.add(value[name], depth);
      }
    } else if (isMap(value)) {
      this.key.addMark(MAP);
      for (const [name, member] of value) {
        if (typeof name === 'object') this.opaque = name;
        this.add(name, depth);
        this.add(member, depth);
      }
    } else {
      this.opaque = value;
    }
    this.key.addMark(END);
  }

  /**
   * @param {object} operand
   * @param {State} state
   */
  #addOperand(operand, state) {
    const { key } = this;
    const index = this.indexOf(operand);
    if (index >= 0) {
      key.addMark(REPEAT);
      key.addWhole(index);
      return;
    }
    // Only a tensor that is being traced has other contents, and it is not live outside its trace.
    const contents = /** @type {Stored} */ (state.contents);
    if (!(contents instanceof Stored)) throw new TypeError('This cannot be done inside fuse()');
    this.#indices?.set(operand, this.operands.length);
    this.operands.push(operand);
    this.states.push(state);
    this.views.push(contents.view);
    const { shape, strides, offset } = state.layout;
    key.addMark(contents.array === operand ? ARRAY : TENSOR);
    key.addWhole(contents.code);
    key.addWhole(offset);
    key.addWhole(shape.length);
    for (let axis = 0; axis < shape.length; axis++) {
      key.addWhole(shape[axis]);
      key.addWhole(strides[axis]);
    }
  }
}

exports.Signature = Signature;
