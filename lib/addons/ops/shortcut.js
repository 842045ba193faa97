'use strict';

// An elementwise operator on packed tensors of one shape and type, into a new one. Planning that in
// the general way would take longer than a small kernel does.

const { isObject } = require('../../util/check');
const { launcherOf } = require('../../kernel/kernel');
const { findView } = require('../../memory/operand');
const { checkQueue } = require('../../stream/stream');
const { blocksFor } = require('./call');
const { BLOCK, kernelFor } = require('./kernels');
const { instanceOf } = require('./map');
const { PACK_BYTES, widthFor } = require('./packs');
const { operandsStruct } = require('./parameters');
const { isSameShape } = require('./shapes');
const { allocate, typeOf } = require('./tensor');
const { widened } = require('./types');

/** @import { DType } from '../../util/dtype' */
/** @import { CUDAKernel } from '../../kernel/kernel' */
/** @import { Operand } from './parameters' */
/** @import { Tensor } from './tensor' */
/** @typedef {{ kernel: CUDAKernel, result: DType, width: number }} Plan */

const OPERANDS_BYTES = operandsStruct([], false).byteLength;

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
  /** @type {Map<string, Plan>[]} by device, and by type */
  #plans = [];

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
    return { kernel: kernelFor('map', instance, tensors[0].device), result, width };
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
    const plans = (this.#plans[device] ??= new Map());
    let plan = plans.get(dtype);
    if (!plan) plans.set(dtype, (plan = this.#plan(operands)));
    const { kernel, result, width } = plan;

    const out = allocate(operands[0], result, device, streamId);
    try {
      if (isKnownPacked(out)) {
        const config = { grid: blocksFor(length / width), block: BLOCK, stream };
        const launcher = launcherOf(kernel);
        const { writers } = launcher;
        const turn = launcher.takeTurn();
        launcher.configure(config);
        writers[0](length);
        launcher.block.clear(1, OPERANDS_BYTES);
        writers[2](out.array);
        for (let n = 0; n < operands.length; n++) writers[3 + n](operands[n].array);
        launcher.end(turn);
        return out;
      }
    } catch {
      // The general way loads the kernel again after a reset, and reports anything else.
      plans.delete(dtype);
    }
    out.dispose();
    return undefined;
  }
}

exports.Shortcut = Shortcut;
