'use strict';

// Writes the structs that the kernels take. kernels/operands.cuh declares these two.

const { MAX_OPERANDS, MAX_RANK } = require('./constants');

/** @import { Tensor } from './tensor' */
/** @typedef {Tensor | number | bigint} Operand */

/**
 * From Node's pool, since a typed array of its own costs more than the launch that it is for.
 * @param {number} words of 64 bits
 */
const blankStruct = (words) => Buffer.allocUnsafe(8 * words).fill(0);

/** @type {(struct: Buffer, word: number, value: number | bigint) => void} */
function writeWhole(struct, word, value) {
  if (typeof value === 'bigint' || !Number.isSafeInteger(value)) {
    struct.writeBigUInt64LE(BigInt.asUintN(64, BigInt(value)), 8 * word);
  } else {
    struct.writeInt32LE(value | 0, 8 * word);
    struct.writeInt32LE(Math.floor(value / 2 ** 32), 8 * word + 4);
  }
}

/**
 * A struct of 64-bit integers.
 * @param {(number | bigint)[]} values
 */
function int64s(values) {
  const struct = blankStruct(values.length);
  values.forEach((value, word) => writeWhole(struct, word, value));
  return struct;
}

/**
 * @param {Operand[]} operands
 * @param {boolean} hasRealScalars
 */
function operandsStruct(operands, hasRealScalars) {
  const struct = blankStruct(MAX_OPERANDS);
  operands.forEach((operand, n) => {
    if (typeof operand === 'object') writeWhole(struct, n, operand.offset);
    else if (hasRealScalars) struct.writeDoubleLE(Number(operand), 8 * n);
    else writeWhole(struct, n, operand);
  });
  return struct;
}

/** @param {{ size: number, steps: number[] }[]} axes from mergeAxes */
function axesStruct(axes) {
  const struct = blankStruct(1 + MAX_RANK * (1 + MAX_OPERANDS));
  writeWhole(struct, 0, axes.length);
  axes.forEach(({ size, steps }, axis) => {
    writeWhole(struct, 1 + axis, size);
    steps.forEach((step, n) => writeWhole(struct, 1 + (1 + n) * MAX_RANK + axis, step));
  });
  return struct;
}

/** @param {Operand | undefined} operand */
const pointerTo = (operand) => (typeof operand === 'object' ? operand.array : null);

exports.axesStruct = axesStruct;
exports.int64s = int64s;
exports.operandsStruct = operandsStruct;
exports.pointerTo = pointerTo;
