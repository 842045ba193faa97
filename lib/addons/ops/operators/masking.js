'use strict';

// Keeps what a mask marks. The marks are counted first, and the host reads the count.

const { DTYPES } = require('../../../internal');
const { COMPACT_ROUNDS, WARP } = require('../constants');
const { apply } = require('../planning/expression');
const { operator } = require('../planning/operator');
const { blocksFor } = require('../planning/program');
const { staged } = require('../planning/staged');
const { mapTree } = require('../planning/tree');
const { checkAxis, isSameShape, packedStrides, show } = require('../shapes');
const { bitsName, widened } = require('../types');
const { checkMask, checkTensor } = require('./checks');
const { takeAlong } = require('./indexing');
const { scanAlong } = require('./rows');

const { int64, int32, uint8 } = DTYPES;

/** @import { Call } from '../planning/call' */
/** @import { Region } from '../planning/region' */
/** @import { Stages } from '../planning/staged' */
/** @import { Tensor } from '../tensor' */
/** @typedef {{ mask: Region, ends: Region, total: number }} Marks the mask is a line */

/** @param {Region} mask */
const runsOf = ({ length }) => Math.ceil(length / (WARP * COMPACT_ROUNDS));

/** @type {(call: Call, x: Region) => Region} */
const flat = (call, x) => call.reshape(x, [x.length]);

/**
 * How many marks there are up to the end of each run of a line.
 * @type {(call: Call, mask: Region) => Region}
 */
function countMarks(call, mask) {
  const [counts] = call.compute('count', [mask], [[[runsOf(mask)], int32]], (program, [out]) =>
    program.launch('compact', 'count_marks<int>', { grid: blocksFor(out.length * WARP) }, [
      mask.length,
      out,
      mask,
      mask.strides[0],
    ]),
  );
  return scanAlong(call, counts, 0, int64);
}

/** @type {(ends: Tensor) => Stages} gives the number of marks */
function* readTotal(ends) {
  return ends.length === 0 ? 0 : Number((yield { read: ends.slice(-1) })[0]);
}

/**
 * The marked elements of a line, or with none their positions.
 * @type {(call: Call, marks: Marks, line?: Region) => Region}
 */
function keepMarked(call, { mask, ends, total }, line) {
  const instance = `compact<${line ? bitsName(line.type) : 'Int, Counter'}>`;
  const inputs = line ? [mask, ends, line] : [mask, ends];
  return call.compute('compact', inputs, [[[total], line?.type ?? int64]], (program, [out]) =>
    program.launch('compact', instance, { grid: blocksFor(runsOf(mask) * WARP) }, [
      ...[mask.length, total, out, line ?? 0, line?.strides[0] ?? 1],
      ...[ends, mask, mask.strides[0]],
    ]),
  )[0];
}

/**
 * The first of the axes of x that a mask covers.
 * @type {(call: Call, x: Region, mask: Region) => number}
 */
function maskedAxis({ options: { axis: chosen } }, x, mask) {
  const axis = chosen === undefined ? 0 : checkAxis(chosen, x.shape);
  if (isSameShape(x.shape.slice(axis, axis + mask.shape.length), mask.shape)) return axis;
  throw new RangeError(
    `mask must have the shape of the axes of ${show(x.shape)} from ${axis} on, but is ${show(mask.shape)}`,
  );
}

const countForCompress = operator({
  arity: 2,
  options: ['axis'],
  build(call, tensors, given) {
    const mask = checkMask('mask', given);
    mapTree(tensors, (x) => maskedAxis(call, checkTensor('x', x), mask));
    return countMarks(call, flat(call, mask));
  },
});

const keepSlices = operator({
  arity: 4,
  options: ['axis'],
  build(call, x, mask, ends, total) {
    const axis = maskedAxis(call, x, mask);
    const slices = call.reshape(x, x.shape.toSpliced(axis, mask.shape.length, mask.length));
    const marks = { mask: flat(call, mask), ends, total };
    if (slices.shape.length === 1) return keepMarked(call, marks, slices);
    return takeAlong(call, slices, keepMarked(call, marks), axis);
  },
});

const compress = staged('compress', 2, ['axis'], function* ([tensors, mask], { axis }) {
  const options = { axis };
  const ends = yield { run: countForCompress, args: [tensors, mask], options };
  const total = yield* readTotal(ends);
  const kept = new Map();
  mapTree(tensors, (x) => kept.set(x, undefined));
  for (const x of kept.keys())
    kept.set(x, yield { run: keepSlices, args: [x, mask, ends, total], options });
  return mapTree(tensors, (x) => kept.get(x));
});

const markNonzero = operator({
  arity: 1,
  build(call, given) {
    const x = checkTensor('x', given);
    if (x.shape.length === 0) throw new RangeError('x must have at least one axis, but is []');
    const mask = flat(call, call.map(apply('NotEqual', widened(x.type), x, 0), uint8));
    return { mask, ends: countMarks(call, mask) };
  },
});

const coordinatesOf = operator({
  arity: 4,
  build(call, x, mask, ends, total) {
    const [{ shape }, positions] = [x, keepMarked(call, { mask, ends, total })];
    if (shape.length === 1) return { 0: positions };
    const along = packedStrides(shape).map((stride, axis) =>
      call.map(
        apply('Remainder', int64, apply('FloorDivide', int64, positions, stride), shape[axis]),
        int64,
      ),
    );
    return Object.fromEntries(along.entries());
  },
});

const nonzero = staged('nonzero', 1, [], function* ([x]) {
  const { mask, ends } = yield { run: markNonzero, args: [x] };
  const total = yield* readTotal(ends);
  return Object.values(yield { run: coordinatesOf, args: [x, mask, ends, total] });
});

exports.compress = compress;
exports.countMarks = countMarks;
exports.keepMarked = keepMarked;
exports.nonzero = nonzero;
exports.readTotal = readTotal;
