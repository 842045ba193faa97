'use strict';

// Writes the structs that the kernels take. kernels/operands.cuh declares these two.

const { MAX_RANK } = require('./shapes');

/** @import { Tensor } from './tensor' */
/** @typedef {Tensor | number | bigint} Operand */

const MAX_OPERANDS = 8;

/**
 * A struct of 64-bit integers.
 * @param {(number | bigint)[]} values
 */
const int64s = (values) => BigInt64Array.from(values, (value) => BigInt(value));

/**
 * @param {Operand[]} operands
 * @param {boolean} hasRealScalars
 */
function operandsStruct(operands, hasRealScalars) {
  const wholes = new BigInt64Array(MAX_OPERANDS);
  operands.forEach((operand, n) => {
    if (typeof operand === 'object') wholes[n] = BigInt(operand.offset);
    else if (hasRealScalars) new Float64Array(wholes.buffer)[n] = Number(operand);
    else wholes[n] = BigInt(operand);
  });
  return wholes;
}

/** @param {{ size: number, steps: number[] }[]} axes from mergeAxes */
function axesStruct(axes) {
  const words = new BigInt64Array(1 + MAX_RANK * (1 + MAX_OPERANDS));
  words[0] = BigInt(axes.length);
  axes.forEach(({ size, steps }, axis) => {
    [size, ...steps].forEach((value, row) => (words[1 + row * MAX_RANK + axis] = BigInt(value)));
  });
  return words;
}

/** @param {Operand | undefined} operand */
const pointerTo = (operand) => (typeof operand === 'object' ? operand.array : null);

exports.axesStruct = axesStruct;
exports.int64s = int64s;
exports.operandsStruct = operandsStruct;
exports.pointerTo = pointerTo;
