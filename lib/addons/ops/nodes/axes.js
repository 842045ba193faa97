'use strict';

// How a kernel walks several strided operands at once. kernels/axes.cuh declares the structs.

const { MAX_RANK, PACK_BYTES } = require('../constants');

/** @import { Region } from '../planning/region' */
/** @typedef {{ size: number, steps: number[] }} Axis with a step for each operand */

/** Fewer elements than this would not repay compiling another kernel. */
const PACKS_FROM = 2 ** 12;

/** @param {number} operands */
const unitAxis = (operands) => ({ size: 1, steps: Array(operands).fill(0) });

/** @param {Axis} axis */
const lineStruct = ({ size, steps }) => [size, ...steps];

/**
 * @param {Axis[]} axes from the innermost
 * @param {number} operands
 */
function axesStruct(axes, operands) {
  const words = Array(1 + MAX_RANK * (1 + operands)).fill(0);
  words[0] = axes.length;
  axes.forEach(({ size, steps }, axis) => {
    words[1 + axis] = size;
    steps.forEach((step, n) => (words[1 + (1 + n) * MAX_RANK + axis] = step));
  });
  return words;
}

/**
 * How many elements along an axis a thread can take in one load, without which memory is not kept
 * busy. Each operand has to stand still along it, or else lie in aligned packs.
 * @param {Region[]} operands
 * @param {Axis} inner
 * @param {Axis[]} others which the kernel walks too
 * @param {boolean} [mayEndShort] whether the kernel can take a last pack that is not full
 */
function packWidth(operands, inner, others, mayEndShort = false) {
  const moving = [...operands.keys()].filter((n) => inner.steps[n] !== 0);
  if (moving.length === 0) return 1;
  const width = PACK_BYTES / Math.max(...moving.map((n) => operands[n].type.bytes));
  const isPacked = (/** @type {number} */ n) =>
    inner.steps[n] === 1 &&
    operands[n].alignment >= width * operands[n].type.bytes &&
    others.every(({ steps }) => steps[n] % width === 0);
  return (mayEndShort || inner.size % width === 0) && moving.every(isPacked) ? width : 1;
}

/** @type {(axis: Axis, width: number) => Axis} the same axis, counted in packs */
const inPacks = ({ size, steps }, width) => ({
  size: size / width,
  steps: steps.map((step) => step * width),
});

/** @type {(axis: Axis, width: number) => boolean[]} */
const repeatedAlong = ({ steps }, width) => steps.map((step) => width > 1 && step === 0);

exports.PACKS_FROM = PACKS_FROM;
exports.axesStruct = axesStruct;
exports.inPacks = inPacks;
exports.lineStruct = lineStruct;
exports.packWidth = packWidth;
exports.repeatedAlong = repeatedAlong;
exports.unitAxis = unitAxis;
