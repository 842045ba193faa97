'use strict';

// Reductions over pairs of rows, such as distances, by the kernel in kernels/reduce-pairs.cu.

const { substitute } = require('../planning/expression');
const { blocksFor } = require('../planning/program');
const { mergeAxes } = require('../shapes');
const { cName } = require('../types');
const { axesStruct, inPacks, lineStruct, packWidth, repeatedAlong } = require('./axes');
const { writeFormula } = require('./formula');
const { storeInto } = require('./map');

/** @import { Operation } from '../planning/expression' */
/** @import { Program } from '../planning/program' */
/** @import { Region } from '../planning/region' */
/** @import { ReduceNode } from './reduce' */

/** The most results that a thread has along each side of its tile. */
const [TILE_ROWS, TILE_COLUMNS] = [8, 4];
/** With fewer, tiles would leave most of the GPU idle. */
const [LEAST_SIDE, LEAST_RESULTS] = [16, 2 ** 17];

/**
 * A copy in which the reduced axes come first, so that neighbouring results read neighbouring elements.
 * @type {(program: Program, leaf: Region, reduced: number[]) => Region}
 */
function transposed(program, leaf, reduced) {
  const { shape, strides } = leaf;
  const kept = [...shape.keys()].filter((axis) => !reduced.includes(axis));
  const order = [...reduced.toSorted(), ...kept];
  const ownShape = shape.map((size, axis) => (strides[axis] === 0 ? 1 : size));
  const source = leaf.with(ownShape, strides).permute(order);
  return storeInto(program, program.allocate(source.shape, leaf.type), source)
    .permute(order.map((_, axis) => order.indexOf(axis)))
    .broadcastTo(shape);
}

/**
 * @param {Program} program
 * @param {ReduceNode} node
 * @param {string} fold its type in kernels/folds.cuh
 * @param {number | bigint} divisor as a parameter's word
 * @returns {boolean} false if the reduction is not one over pairs
 */
function reducePairs(program, { shape, leaves, reduction, formula, outputs }, fold, divisor) {
  const { axes } = reduction;
  /** @type {(operands: Region[], wanted: number[]) => import('./axes').Axis[]} */
  const along = (operands, wanted) =>
    mergeAxes(
      shape.map((size, axis) => (wanted.includes(axis) ? size : 1)),
      operands.map(({ strides }) => strides),
    );
  const kept = [...shape.keys()].filter((axis) => shape[axis] > 1 && !axes.includes(axis));
  const [row, column] = kept.slice(-2);
  const isPairwise =
    outputs[0].length >= LEAST_RESULTS &&
    shape[row] >= LEAST_SIDE &&
    shape[column] >= LEAST_SIDE &&
    leaves.every(({ strides }) => strides[row] === 0 || strides[column] === 0) &&
    along(leaves, axes).length === 1;
  if (!isPairwise) return false;

  const inputs = leaves.map((leaf) =>
    Math.abs(leaf.strides[column]) > 1 ? transposed(program, leaf, axes) : leaf,
  );
  const out = outputs[0]
    .reshape(shape.map((size, axis) => (axes.includes(axis) ? 1 : size)))
    .broadcastTo(shape);
  const operands = [...inputs, out];
  const [[across], [down], [reduced], others] = [[column], [row], axes, kept.slice(0, -2)].map(
    (each) => along(operands, each),
  );
  const width = Math.min(packWidth(operands, across, [down, reduced, ...others]), TILE_COLUMNS);
  const threads =
    (out.length / reduced.size / down.size / width) * Math.ceil(down.size / TILE_ROWS);
  const still = down.steps.reduce((bits, step, n) => bits | (Number(step === 0) << n), 0);
  const { appendix, members } = writeFormula(
    substitute(
      /** @type {Operation} */ (formula),
      (region) => inputs[leaves.findIndex((leaf) => leaf.isSameAs(region))],
    ),
    repeatedAlong(across, width),
  );
  program.launch(
    'reduce-pairs',
    `reduce_pairs<${width}, ${TILE_ROWS}, ${still}, ${fold}, Formula, ${cName(out.type)}>`,
    { grid: blocksFor(threads), appendix },
    [
      ...[members, out, threads, divisor],
      ...[inPacks(across, width), down, reduced].map(lineStruct),
      axesStruct(others, operands.length),
    ],
  );
  return true;
}

exports.reducePairs = reducePairs;
