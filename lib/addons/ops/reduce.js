'use strict';

const { devices } = require('../..');
const { DTYPES, check } = require('../../internal');
const { blocksFor, operate } = require('./call');
const { BLOCK } = require('./constants');
const { deliver, inputTypes, stridesOver, tensorsIn } = require('./map');
const { PACKS_FROM, packInnermost, widthFor } = require('./packs');
const { axesStruct, operandsStruct, pointerTo } = require('./parameters');
const { broadcastShape, checkAxes, mergeAxes, show, sizeOf } = require('./shapes');
const { checkTensor, typeOf } = require('./tensor');
const { cName, summed, widened } = require('./types');

const { checkBoolean } = check;

/** @import { DType } from '../../internal' */
/** @import { Call } from './call' */
/** @import { Formula } from './map' */
/** @import { Shape } from './shapes' */
/** @import { Tensor } from './tensor' */
/** @typedef {{ axes: number[], fold?: string, divisor?: number }} Reduction by default a sum */

const WARP = 32;
const LEAST_PER_THREAD = 8;
/** Measured on an H100. Across, each further block also leaves a row of parts to join. */
const BLOCKS_PER_PROCESSOR = { along: 12, across: 8 };
/** The largest that a fold's state is. */
const STATE_BYTES = 16;

/** @type {number[]} */
const processorCounts = [];

/** @param {number} device */
const processorsOf = (device) =>
  (processorCounts[device] ??= devices[device].getProperties().multiProcessorCount);

/**
 * How many threads work on one result.
 * @param {number} length
 * @param {boolean} isAcross whether a warp's threads take different results
 */
function teamFor(length, isAcross = false) {
  const wanted = 2 ** Math.ceil(Math.log2(Math.max(length / LEAST_PER_THREAD, 1)));
  return Math.min(wanted, isAcross ? BLOCK / WARP : BLOCK);
}

/** @type {(shape: Shape, axes: number[]) => number[]} */
const keepingAxes = (shape, axes) => shape.map((size, axis) => (axes.includes(axis) ? 1 : size));

/**
 * @param {Call} call
 * @param {Formula} formula
 * @param {Reduction} reduction
 * @param {Tensor} out contiguous, with an element for each result
 */
function launchReduction(call, formula, { axes, fold: given, divisor = 1 }, out) {
  const { name, type, inputs } = formula;
  const shape = broadcastShape(tensorsIn(inputs).map((tensor) => tensor.shape));
  const strides = stridesOver(inputs, shape);
  const [kept, reduced] = [false, true].map((isReduced) =>
    mergeAxes(
      shape.map((size, axis) => (axes.includes(axis) === isReduced ? size : 1)),
      strides,
    ),
  );
  const isAcross = kept[0]?.steps[0] === 1 && kept[0].size >= WARP / 2;
  const stored = inputTypes(formula);
  const [packed, others] = isAcross ? [kept, reduced] : [reduced, kept];
  const width =
    sizeOf(shape) >= PACKS_FROM
      ? packInnermost(inputs, widthFor([type, ...stored]), packed, others)
      : 1;
  const outputs = isAcross ? width : 1;
  const [results, length] = [kept, reduced].map((each) => sizeOf(each.map(({ size }) => size)));
  const team = teamFor(length, isAcross);
  const blocks = blocksFor(results * team);
  if (blocks === 0) return;

  const enough = BLOCKS_PER_PROCESSOR[isAcross ? 'across' : 'along'] * processorsOf(call.device);
  const shares = Math.max(
    Math.min(Math.floor(enough / blocks), Math.floor(length / team / LEAST_PER_THREAD)),
    1,
  );
  const share = Math.ceil(length / shares / team) * team;
  const parts =
    shares > 1 ? call.allocate([out.length * shares * STATE_BYTES], DTYPES.uint8) : undefined;
  const fold = given ?? `Sum<${cName(type)}>`;
  const types = [type, typeOf(out), ...stored].map(cName);
  call.launch(
    'reduce',
    `reduce<${width}, ${outputs}, ${fold}, ${name}, ${types.join(', ')}>`,
    [blocks, shares],
    [
      ...[results, length, share, team, isAcross, divisor],
      ...[operandsStruct(inputs, type.isFloat), axesStruct(kept), axesStruct(reduced)],
      ...[out, parts, ...inputs].map(pointerTo),
    ],
  );
  if (!parts) return;
  const joiners = teamFor(shares);
  call.launch('reduce', `join_parts<${fold}, ${types[1]}>`, blocksFor(out.length * joiners), [
    out.length,
    shares,
    joiners,
    divisor,
    out.array,
    parts.array,
  ]);
}

/** @type {(call: Call, formula: Formula, reduction: Reduction, out: Tensor, accumulate?: boolean) => Tensor} */
const reduceInto = (call, formula, reduction, out, accumulate = false) =>
  deliver(
    call,
    out,
    formula.inputs,
    (result) => launchReduction(call, formula, reduction, result),
    accumulate,
  );

/**
 * @param {(type: DType) => { result: DType, type?: DType, fold?: string, isMean?: boolean }} plan
 * @returns {(x: unknown, options?: unknown) => Tensor}
 */
const reduction = (plan) => (given, options) => {
  const x = checkTensor('x', given);
  return operate(x, options, ['axis', 'keepDims'], (call, { axis, keepDims = false }) => {
    const axes = axis === undefined ? [...x.shape.keys()] : checkAxes(axis, x.shape);
    const length = sizeOf(axes.map((each) => x.shape[each]));
    const { result, type = widened(result), fold, isMean } = plan(typeOf(x));
    if (fold && length === 0)
      throw new RangeError(
        `${show(x.shape)} has no element to choose along the axes ${show(axes)}`,
      );
    const shape = checkBoolean('keepDims', keepDims)
      ? keepingAxes(x.shape, axes)
      : x.shape.filter((_, each) => !axes.includes(each));
    return reduceInto(
      call,
      { name: 'Same', type, inputs: [x] },
      { axes, fold, divisor: isMean ? length : 1 },
      call.target(shape, result),
    );
  });
};

/** @type {(fold: 'Extreme' | 'Position', isMax: boolean) => ReturnType<typeof reduction>} */
const choosing = (fold, isMax) =>
  reduction((own) => ({
    result: fold === 'Position' ? DTYPES.int64 : own,
    type: widened(own),
    fold: `${fold}<${cName(widened(own))}, ${isMax}>`,
  }));

const sum = reduction((own) => ({ result: summed(own) }));
const mean = reduction((own) => ({ result: own.isFloat ? own : DTYPES.float64, isMean: true }));

exports.choosing = choosing;
exports.keepingAxes = keepingAxes;
exports.mean = mean;
exports.reduceInto = reduceInto;
exports.sum = sum;
exports.teamFor = teamFor;
