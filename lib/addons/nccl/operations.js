'use strict';

// Checks the arguments of each collective, and lays it out for the addon.

const { check, libraryOf, viewOf } = require('../../internal');
const { OperationKind, ROW_LENGTH, Row } = require('./abi');

const { arrayOf, checkChoice, checkInteger, rangeError } = check;

/** @import { View } from '../../internal' */
/** @typedef {Readonly<Record<string, unknown>>} Options */
/** @typedef {{ rank: number, worldSize: number, device: number }} Place */
/**
 * @typedef {object} Operation
 * @property {number} kind
 * @property {View} source
 * @property {View} target the source again, if nothing is written here
 * @property {boolean} reads whether the source's values are used
 * @property {boolean} writes
 * @property {number} [reduction] none for what only moves bytes
 * @property {number} [peer]
 */

const NCCL = libraryOf('nccl').members;
const { ncclSum, ncclProd, ncclMax, ncclMin, ncclAvg } = NCCL;
const REDUCTIONS = { sum: ncclSum, product: ncclProd, max: ncclMax, min: ncclMin, mean: ncclAvg };
/** @type {Record<string, number | undefined>} */
const REDUCED_TYPES = {
  int8: NCCL.ncclInt8,
  uint8: NCCL.ncclUint8,
  int32: NCCL.ncclInt32,
  uint32: NCCL.ncclUint32,
  int64: NCCL.ncclInt64,
  uint64: NCCL.ncclUint64,
  float16: NCCL.ncclFloat16,
  bfloat16: NCCL.ncclBfloat16,
  float32: NCCL.ncclFloat32,
  float64: NCCL.ncclFloat64,
};
const { ALL_REDUCE, BROADCAST, REDUCE, ALL_GATHER, REDUCE_SCATTER, SEND, RECV } = OperationKind;

/** @type {(name: string, value: unknown, place: Place) => View} */
function checkArray(name, value, { device }) {
  const view = viewOf(arrayOf(value, name), name);
  view.liveId();
  view.checkReachable(device);
  if (view.storage.kind === 'mapped')
    throw new TypeError(`${name} is a mapped GL view, which may be unmapped at any time. Copy it`);
  return view;
}

/**
 * NCCL allows one overlap: the shorter array lying just where this rank's share of the longer does.
 * @param {Place} place
 * @param {unknown} array
 * @param {unknown} out
 * @param {number} [gathered] how many times as long as `array` the result is
 * @param {number} [scattered] the reverse
 */
function checkPair(place, array, out = array, gathered = 1, scattered = 1) {
  const [source, target] = [checkArray('array', array, place), checkArray('out', out, place)];
  if (target.type !== source.type)
    throw new TypeError(`out must hold ${source.type.name}, but holds ${target.type.name}`);
  if (source.length % scattered !== 0)
    throw rangeError('array.length', `a multiple of ${scattered}`, source.length);
  const length = (source.length * gathered) / scattered;
  if (target.length !== length) throw rangeError('out.length', `${length}`, target.length);

  const gap = target.address - source.address;
  const share = gathered > 1 ? -source.byteLength : scattered > 1 ? target.byteLength : 0;
  if (source.overlaps(target) && gap !== share * place.rank)
    throw new RangeError("array and out may overlap only exactly, in this rank's share");
  return { source, target, reads: true, writes: true };
}

/** @type {(operation: Operation, op: unknown) => Operation} */
function reducing(operation, op = 'sum') {
  checkChoice("array's dtype", operation.source.type.name, REDUCED_TYPES);
  return { ...operation, reduction: checkChoice('op', op, REDUCTIONS) };
}

/** @type {(name: string, value: unknown, place: Place) => number} */
const checkRank = (name, value, { worldSize }) => checkInteger(name, value, 0, worldSize - 1);

/** @type {(kind: number) => (place: Place, args: unknown[]) => Operation} */
const pointToPoint =
  (kind) =>
  (place, [array, peer]) => ({
    ...checkPair(place, array),
    kind,
    peer: checkRank('peer', peer, place),
    reads: kind !== RECV,
    writes: kind === RECV,
  });

/**
 * Each method's count of arguments before its options, its own options, and its checks.
 * @type {Record<string, [number, string[], (place: Place, args: unknown[], options: Options) => Operation]>}
 */
const METHODS = {
  allReduce: [
    1,
    ['op', 'out'],
    (place, [array], { op, out }) =>
      reducing({ kind: ALL_REDUCE, ...checkPair(place, array, out) }, op),
  ],
  broadcast: [
    1,
    ['root'],
    (place, [array], { root = 0 }) => {
      const peer = checkRank('root', root, place);
      const reads = peer === place.rank;
      return { kind: BROADCAST, ...checkPair(place, array), peer, reads, writes: !reads };
    },
  ],
  reduce: [
    1,
    ['op', 'out', 'root'],
    (place, [array], { op, out, root = 0 }) => {
      const [peer, pair] = [checkRank('root', root, place), checkPair(place, array, out)];
      return reducing({ kind: REDUCE, ...pair, peer, writes: peer === place.rank }, op);
    },
  ],
  allGather: [
    2,
    [],
    (place, [array, out]) => ({
      kind: ALL_GATHER,
      ...checkPair(place, array, out ?? null, place.worldSize),
    }),
  ],
  reduceScatter: [
    2,
    ['op'],
    (place, [array, out], { op }) =>
      reducing(
        { kind: REDUCE_SCATTER, ...checkPair(place, array, out ?? null, 1, place.worldSize) },
        op,
      ),
  ],
  send: [2, [], pointToPoint(SEND)],
  recv: [2, [], pointToPoint(RECV)],
};

/**
 * Checks that the arrays may be used now, and gives the operation's row of numbers.
 * @param {Operation} operation
 */
function rowOf({ kind, source, target, writes, reduction, peer = 0 }) {
  const counted = kind === REDUCE_SCATTER ? target : source;
  const [type, count] =
    reduction === undefined
      ? [NCCL.ncclUint8, counted.byteLength]
      : [Number(REDUCED_TYPES[source.type.name]), counted.length];
  /** @type {number[]} */
  const row = Array(ROW_LENGTH);
  row[Row.KIND] = kind;
  row[Row.TYPE] = type;
  row[Row.REDUCTION] = reduction ?? 0;
  row[Row.PEER] = peer;
  row[Row.COUNT] = count;
  row[Row.SOURCE] = source.access(false);
  row[Row.SOURCE_OFFSET] = source.byteOffset;
  row[Row.TARGET] = target.access(writes);
  row[Row.TARGET_OFFSET] = target.byteOffset;
  return row;
}

exports.METHODS = METHODS;
exports.rowOf = rowOf;
