'use strict';

// An elementwise operator on packed tensors of one shape and type, into a new one. Planning that in
// the general way would take longer than a small kernel does.

const { check, checkQueue, findView } = require('../../internal');
const { blocksFor } = require('./call');
const { BLOCK } = require('./constants');
const { kernelFor } = require('./kernels');
const { instanceOf } = require('./map');
const { PACK_BYTES, widthFor } = require('./packs');
const { operandsStruct } = require('./parameters');
const { isSameShape } = require('./shapes');
const { allocate, typeOf } = require('./tensor');
const { widened } = require('./types');

const { isObject } = check;

/** @import { DType } from '../../internal' */
/** @import { Operand } from './parameters' */
/** @import { Tensor } from './tensor' */
/** @typedef {{ kernel: ReturnType<typeof kernelFor>, result: DType, width: number }} Plan */

const NO_OFFSETS = operandsStruct([], false);

/**
 * Our own allocations are aligned, so no address has to be asked for.
 * @param {Tensor} tensor
 */
function isKnownPacked({ array, isContiguous }) {
  const view = findView(array);
  return isContiguous && view?.storage.kind === 'device' && view.byteOffset % PACK_BYTES === 0;
}

/**
 * @param {Operand[]} operands
 * @returns {operands is Tensor[]}
 */
function areAlike(operands) {
  const first = /** @type {Tensor} */ (operands[0]);
  for (const operand of operands) {
    if (typeof operand !== 'object' || !isKnownPacked(operand)) return false;
    if (operand.dtype !== first.dtype || !isSameShape(operand.shape, first.shape)) return false;
  }
  return true;
}

/** @param {unknown} options */
function hasOnlyStream(options) {
  if (!isObject(options) || options.constructor !== Object) return options === undefined;
  for (const key in options) if (key !== 'stream') return false;
  return true;
}

class Shortcut {
  /** @type {Map<string, Plan>} by type */
  #plans = new Map();

  /**
   * @param {string} name of the function in kernels/functions.cuh
   * @param {(tensors: Tensor[]) => { type: DType, result: DType }} typesFor
   */
  constructor(name, typesFor) {
    this.name = name;
    this.typesFor = typesFor;
  }

  /** @param {Tensor[]} tensors */
  #plan(tensors) {
    const { type, result } = this.typesFor(tensors);
    const stored = [result, ...tensors.map(typeOf)];
    const width = widthFor(stored);
    const instance = `map_packed<${width}, ${instanceOf(this.name, widened(type), stored)}>`;
    return { kernel: kernelFor('map', instance), result, width };
  }

  /**
   * @param {Operand[]} operands
   * @param {any} options
   * @returns {Tensor | undefined} nothing, if the call needs the general way
   */
  attempt(operands, options) {
    if (!areAlike(operands) || !hasOnlyStream(options)) return undefined;
    const [{ device, dtype, length }] = operands;
    const stream = options?.stream;
    const streamId = checkQueue(stream, device);
    let plan = this.#plans.get(dtype);
    if (!plan) this.#plans.set(dtype, (plan = this.#plan(operands)));
    const { kernel, result, width } = plan;

    const out = allocate(operands[0], result, device, streamId);
    if (isKnownPacked(out)) {
      const args = [length, NO_OFFSETS, out.array];
      for (const { array } of operands) args.push(array);
      try {
        kernel.launch(device, { grid: blocksFor(length / width), block: BLOCK, stream }, args);
        return out;
      } catch (error) {
        out.dispose();
        throw error;
      }
    }
    out.dispose();
    return undefined;
  }
}

exports.Shortcut = Shortcut;
