'use strict';

// When a thread can take several elements in one load, without which memory is not kept busy.

const { typeOf } = require('./tensor');

/** @import { DType } from '../../internal' */
/** @import { Operand } from './parameters' */
/** @import { Tensor } from './tensor' */
/** @typedef {{ size: number, steps: number[] }[]} Axes from mergeAxes */

const PACK_BYTES = 16;
/** Fewer elements than this would not repay compiling another kernel. */
const PACKS_FROM = 2 ** 12;

/** @param {DType[]} types */
const widthFor = (types) => PACK_BYTES / Math.max(...types.map(({ bytes }) => bytes));

/** @type {(tensor: Tensor, width: number) => boolean} */
const isAligned = (tensor, width) =>
  (tensor.array.address / typeOf(tensor).bytes + tensor.offset) % width === 0;

/**
 * Makes the innermost axis count packs, if each operand either stands still along it or lies in
 * aligned packs.
 * @param {Operand[]} operands
 * @param {number} width
 * @param {Axes} axes
 * @param {Axes} otherAxes which the kernel walks too
 * @returns {number} the width, or 1 if the axes were left alone
 */
function packInnermost(operands, width, [inner, ...outer], otherAxes = []) {
  /** @type {(operand: Operand, n: number) => boolean} */
  const fits = (operand, n) =>
    inner.steps[n] === 0 ||
    (inner.steps[n] === 1 &&
      isAligned(/** @type {Tensor} */ (operand), width) &&
      [...outer, ...otherAxes].every(({ steps }) => steps[n] % width === 0));
  if (!inner || inner.size % width !== 0 || !operands.every(fits)) return 1;
  inner.size /= width;
  inner.steps = inner.steps.map((step) => step * width);
  return width;
}

exports.PACKS_FROM = PACKS_FROM;
exports.PACK_BYTES = PACK_BYTES;
exports.isAligned = isAligned;
exports.packInnermost = packInnermost;
exports.widthFor = widthFor;
