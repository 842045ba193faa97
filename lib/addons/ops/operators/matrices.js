'use strict';

// What the operators of linear algebra share: their checks, and the steps around a factorization.

const { DTYPES } = require('../../../internal');
const { axesStruct } = require('../nodes/axes');
const { storeInto } = require('../nodes/map');
const { apply } = require('../planning/expression');
const { blocksFor } = require('../planning/program');
const { mergeAxes, show, sizeOf } = require('../shapes');
const { cName, widened } = require('../types');
const { checkTensor } = require('./checks');

/** @import { DType } from '../../../internal' */
/** @import { Call } from '../planning/call' */
/** @import { Program } from '../planning/program' */
/** @import { Region } from '../planning/region' */
/** @import { Shape } from '../shapes' */

/** cuSOLVER counts in ints. */
const MAX_COUNT = 2 ** 31 - 1;

/** @type {(problem: string) => (index: number, count: number) => string} */
const explain = (problem) => (index, count) =>
  `${count > 1 ? `Matrix ${index} of a batch of ${count}` : 'The matrix'} ${problem}`;
const PROBLEMS = {
  singular: explain('is singular'),
  indefinite: explain('is not positive definite'),
  unsolved: explain('has a decomposition that did not converge'),
};

/** @type {(...tensors: Region[]) => DType} float32 if that holds them all, and float64 otherwise */
const workedType = (...tensors) =>
  tensors.every(({ type }) => widened(type) === DTYPES.float32) ? DTYPES.float32 : DTYPES.float64;

/** @param {Region} x */
const flipped = (x) => x.moveAxis(-1, -2);

/** @param {Region} x */
const batchOf = (x) => x.shape.slice(0, -2);

/** @type {(x: Region, rows: number, columns: number) => Region} the top left corner of each matrix */
const cornerOf = (x, rows, columns) => x.with([...batchOf(x), rows, columns], x.strides);

/** @type {(x: Region, offset?: number) => Region} */
function diagonalOf(x, offset = 0) {
  const [[rows, columns], [down, across]] = [x.shape.slice(-2), x.strides.slice(-2)];
  const [row, column] = [Math.max(-offset, 0), Math.max(offset, 0)];
  const length = Math.max(Math.min(rows - row, columns - column), 0);
  const start = length > 0 ? x.offset + row * down + column * across : x.offset;
  return x.with([...batchOf(x), length], [...x.strides.slice(0, -2), down + across], start);
}

/** @type {(name: string, value: unknown) => Region} */
function checkMatrices(name, value) {
  const x = checkTensor(name, value);
  if (x.shape.length >= 2) return x;
  throw new RangeError(`${name} must be […, rows, columns], but is ${show(x.shape)}`);
}

/** @param {Shape} shape that of matrices which cuSOLVER is to read or write */
function checkFits(shape) {
  if (sizeOf(shape.slice(-2)) <= MAX_COUNT && sizeOf(shape.slice(0, -2)) <= MAX_COUNT) return shape;
  throw new RangeError(
    `A matrix must have fewer than 2^31 elements, and a batch fewer than 2^31 matrices, but this takes ${show(shape)}`,
  );
}

/** @type {(name: string, value: unknown) => Region} */
function checkSquare(name, value) {
  const x = checkTensor(name, value);
  if (x.shape.length < 2 || x.shape.at(-1) !== x.shape.at(-2))
    throw new RangeError(`${name} must be square, as […, n, n], but is ${show(x.shape)}`);
  checkFits(x.shape);
  return x;
}

/** @type {(call: Call, shape: Shape, type: DType, value: number) => Region} */
const filled = (call, shape, type, value) => call.map(apply('Same', type, value), type, shape);

/** @type {(call: Call, batch: Shape, rows: number, columns: number, type: DType) => Region} */
function identities(call, batch, rows, columns, type) {
  const out = filled(call, [...batch, rows, columns], type, 0);
  call.fill(diagonalOf(out), apply('Same', type, 1));
  return out;
}

/** @type {(program: Program, x: Region, type: DType) => Region} a copy that a library may overwrite */
const byColumns = (program, x, type) =>
  storeInto(program, program.allocate(flipped(x).shape, type), flipped(x));

/** @type {(program: Program, out: Region, x: Region, isUpper: boolean) => void} `out` is packed */
function storeTriangle(program, out, x, isUpper) {
  const [[rows, columns], [down, across]] = [x.shape.slice(-2), x.strides.slice(-2)];
  const batches = axesStruct(mergeAxes(batchOf(x), [x.strides]), 1);
  program.launch(
    'linalg',
    `copy_triangle<${cName(out.type)}, ${cName(x.type)}>`,
    { grid: blocksFor(out.length) },
    [out.length, [rows, down], [columns, across], batches, isUpper, out, x],
  );
}

/**
 * Fails the work if a library has failed on any matrix.
 * @param {Program} program
 * @param {Region} info
 * @param {keyof typeof PROBLEMS} problem
 * @param {Region} [factors] packed matrices whose diagonals have to be positive and finite
 */
function checkInfo(program, info, problem, factors) {
  const side = factors?.shape.at(-1) ?? 1;
  program.launch(
    'linalg',
    `check_info<${factors ? cName(factors.type) : 'float'}>`,
    { grid: blocksFor(info.length * side), checks: Object.values(PROBLEMS) },
    [info.length, side, Object.keys(PROBLEMS).indexOf(problem), info, factors],
  );
}

/**
 * Prepares matrices for a method that iterates. Each is divided by a power of two, so that its squares
 * neither overflow nor vanish. One that is not finite fails the work, and becomes zeros, since the
 * method might never end on it.
 * @param {Call} call
 * @param {Region} x which is not empty
 * @returns {{ scaled: Region, scales: Region }} the scales have the shape [...batch, 1]
 */
function balance(call, x) {
  const [type, rank] = [workedType(x), x.shape.length];
  const reduction = { axes: [rank - 2, rank - 1], isMax: true };
  const largest = call.reduce(apply('Abs', type, x), { ...reduction, fold: 'Extreme' }, type);
  const checks = [explain('holds NaN or an infinity')];
  const [scales] = call.compute('scales', [largest], [[largest.shape, type]], (program, [out]) =>
    program.launch(
      'linalg',
      `choose_scales<${cName(type)}>`,
      { grid: blocksFor(out.length), checks },
      [out.length, out, largest],
    ),
  );
  const scaled = call.map(apply('Where', type, scales, apply('Divide', type, x, scales), 0), type);
  return { scaled, scales: scales.reshape([...batchOf(x), 1]) };
}

exports.balance = balance;
exports.batchOf = batchOf;
exports.byColumns = byColumns;
exports.checkFits = checkFits;
exports.checkInfo = checkInfo;
exports.checkMatrices = checkMatrices;
exports.checkSquare = checkSquare;
exports.cornerOf = cornerOf;
exports.diagonalOf = diagonalOf;
exports.filled = filled;
exports.flipped = flipped;
exports.identities = identities;
exports.storeTriangle = storeTriangle;
exports.workedType = workedType;
