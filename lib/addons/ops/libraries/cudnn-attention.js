'use strict';

// cuDNN's fused attention. From Hopper on it uses instructions that our own kernel does not, but it
// compiles a kernel for each shape, so only large problems repay it.

const { CUDAError } = require('../../..');
const { DTYPES } = require('../../../internal');
const { PACK_BYTES } = require('../constants');
const { storeInto } = require('../nodes/map');
const { describeRegion, runGraph } = require('./cudnn');

/** @import { Program } from '../planning/program' */
/** @import { Region } from '../planning/region' */
/** @import { Descriptors, Graph, TensorDescription } from './cudnn' */

const HOPPER = 9;
/** Multiplications in the scores alone. */
const LEAST_WORK = Number(process.env.ATT_WORK ?? 2 ** 33);
const [LEAST_SIZE, MAX_SIZE] = [Number(process.env.ATT_SIZE ?? 64), 128];

/** @type {(descriptors: Descriptors, problem: { attention: TensorDescription[] }) => Graph} */
function describeGraph(descriptors, { attention }) {
  const [QDESC, KDESC, VDESC, ODESC, SCALEDESC] = attention.map((each) => descriptors.tensor(each));
  const operation = descriptors.make('OPERATION_SDPA_FWD', {
    QDESC,
    KDESC,
    VDESC,
    ODESC,
    SCALEDESC,
  });
  return { operations: [operation], unwanted: [], isOptional: true };
}

/**
 * As [batch, heads, rows, size]. Keys and values that a group of heads shares are given once.
 * @param {Region} region [..., groups, heads of a group, rows, size]
 * @param {boolean} isShared
 */
function withFourAxes(region, isShared) {
  const own = isShared ? region.with(region.shape.with(-3, 1), region.strides) : region;
  const [groups, members, rows, size] = own.shape.slice(-4);
  const view = own.viewAs([
    own.length / (groups * members * rows * size),
    groups * members,
    rows,
    size,
  ]);
  if (!view) return undefined;
  const strides = view.strides.map((stride, axis) => (view.shape[axis] > 1 ? stride : view.length));
  const isPacked = strides
    .slice(0, -1)
    .every((stride) => stride > 0 && (stride * view.type.bytes) % PACK_BYTES === 0);
  return isPacked && view.alignment === PACK_BYTES ? view.with(view.shape, strides) : undefined;
}

/**
 * @param {Program} program
 * @param {Region[]} given the queries, keys, values and result
 * @param {number} scale
 * @returns {boolean} false if it is not for cuDNN
 */
function attendByCudnn(program, given, scale) {
  const [q, k, v] = given;
  const [keys, size] = k.shape.slice(-2);
  const isSuited =
    q.type.bytes === 2 && size >= LEAST_SIZE && size <= MAX_SIZE && size === v.shape.at(-1);
  if (!isSuited || q.length * keys < LEAST_WORK || program.properties.major < HOPPER || scale <= 0)
    return false;
  const regions = given.map((region) => withFourAxes(region, region === k || region === v));
  if (!regions.every((region) => region !== undefined)) return false;
  for (const { variable } of regions) variable.view?.checkReachable(program.device);
  regions.push(storeInto(program, program.allocate([1, 1, 1, 1], DTYPES.float32), scale));
  try {
    return runGraph(program, { attention: regions.map(describeRegion) }, describeGraph, regions);
  } catch (error) {
    // cuDNN is not installed, or is too old to know the operation.
    const isMissing =
      Object(error).code === 'ERR_CUDAJS_NO_CUDNN' || (error instanceof CUDAError && !error.fatal);
    if (process.env.ATT_WORK) console.log(error);
    if (isMissing) return false;
    throw error;
  }
}

exports.attendByCudnn = attendByCudnn;
