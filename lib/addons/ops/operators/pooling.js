'use strict';

const { DTYPES } = require('../../../internal');
const { apply } = require('../planning/expression');
const { operator } = require('../planning/operator');
const { blocksFor } = require('../planning/program');
const { checkAlong, show, sizeOf } = require('../shapes');
const { typeNames, widened } = require('../types');
const { checkFlag, checkFloats, checkGradient } = require('./checks');
const { padded } = require('./indexing');
const { choosing, meanOver } = require('./reductions');

/** @import { Call } from '../planning/call' */
/** @import { Region } from '../planning/region' */
/** @typedef {{ input: number, output: number, size: number, stride: number, padding: number }} Side */

const WINDOW_OPTIONS = ['size', 'stride', 'padding'];
/** One thread takes a whole window up to this size. A larger one is a reduction, which keeps more digits. */
const MAX_SERIAL_WINDOW = 256;
/** @type {Side} */
const NO_SIDE = { input: 1, output: 1, size: 1, stride: 1, padding: 0 };

/** @type {(x: Region, options: Readonly<Record<string, unknown>>, first: number) => Side[]} */
function slidingWindow(x, { size, stride = size, padding = 0 }, first) {
  const rank = x.shape.length - 2;
  if (rank < 1 || rank > 2) {
    throw new RangeError(
      `x must be [batch, channels, length] or [batch, channels, height, width], but is ${show(x.shape)}`,
    );
  }
  return x.shape.slice(first, first + rank).map((input, axis) => {
    const [width, step] = [
      checkAlong('size', size, axis, rank, 1),
      checkAlong('stride', stride, axis, rank, 1),
    ];
    // More could leave a window with nothing in it.
    const margin = checkAlong('padding', padding, axis, rank, 0, Math.floor(width / 2));
    if (input === 0 || input + 2 * margin < width)
      throw new RangeError(`A window of ${size} does not fit ${show(x.shape)}`);
    const output = Math.floor((input + 2 * margin - width) / step) + 1;
    return { input, output, size: width, stride: step, padding: margin };
  });
}

/** @type {(x: Region, first: number) => number[]} the axes of a plane */
function planeAxes(x, first) {
  const axes = [...x.shape.keys()].slice(first, first + x.shape.length - 2);
  if (x.shape.length >= 3 && axes.every((axis) => x.shape[axis] > 0)) return axes;
  throw new RangeError(
    `x must be [batch, channels, …], with something to pool, but is ${show(x.shape)}`,
  );
}

/** @type {(sides: Side[], depth?: number) => number[]} the Window of kernels/pool.cu */
const windowStruct = (sides, depth = 1) => [
  ...[NO_SIDE, ...sides]
    .slice(-2)
    .flatMap(({ input, output, size, stride, padding }) => [input, output, size, stride, padding]),
  depth,
];

/** @type {(x: Region, sides: Side[], first: number) => number[]} */
const pooledShape = (x, sides, first) =>
  x.shape.toSpliced(first, sides.length, ...sides.map(({ output }) => output));

/** @type {(isMax: boolean) => import('./reductions').Reducer} */
const reducerFor = (isMax) => (isMax ? choosing('Extreme', true) : meanOver);

/**
 * Reduces a view that has further axes, for the elements of each window.
 * @type {(call: Call, x: Region, sides: Side[], first: number, isMax: boolean) => Region}
 */
function poolByReduction(call, x, sides, first, isMax) {
  const margins = x.shape.map((_, axis) => sides[axis - first]?.padding ?? 0);
  const whole = margins.some(Boolean)
    ? padded(call, x, margins, margins, isMax ? -Infinity : 0)
    : x;
  const shape = pooledShape(x, sides, first);
  const windows = whole.with(
    [...shape, ...sides.map(({ size }) => size)],
    [
      ...whole.strides.map((stride, axis) => stride * (sides[axis - first]?.stride ?? 1)),
      ...whole.strides.slice(first, first + sides.length),
    ],
  );
  return reducerFor(isMax)(
    call,
    windows,
    sides.map((_, i) => shape.length + i),
  ).reshape(shape);
}

/** @type {(call: Call, x: Region, sides: Side[], first: number, wanted: 'max' | 'average' | 'winners') => Region} */
function poolByThreads(call, x, sides, first, wanted) {
  const window = windowStruct(sides, first === 1 ? x.shape.at(-1) : 1);
  const type = wanted === 'winners' ? DTYPES.int64 : x.type;
  return call.compute(
    'pool',
    [call.contiguous(x)],
    [[pooledShape(x, sides, first), type]],
    (program, [out], inputs) =>
      program.launch('pool', `pool<${typeNames(x.type)}>`, { grid: blocksFor(out.length) }, [
        ...[out.length, window, wanted !== 'average'],
        ...(wanted === 'winners' ? [null, out] : [out, null]),
        ...inputs,
      ]),
  )[0];
}

/** @type {(call: Call, x: Region, sides: Side[], grad: Region, winners?: Region) => Region} */
const spreadGradient = (call, x, sides, grad, winners) =>
  call.compute(
    'pool gradient',
    [call.contiguous(grad), ...(winners ? [winners] : [])],
    [[x.shape, x.type]],
    (program, [out], inputs) =>
      program.launch('pool', `pool_backward<${typeNames(x.type)}>`, { grid: blocksFor(x.length) }, [
        ...[x.length, windowStruct(sides), out, inputs[0], inputs[1]],
      ]),
  )[0];

/** @type {(call: Call) => number} the first axis of a plane */
const firstAxisOf = (call) => (checkFlag(call, 'channelsLast') ? 1 : 2);

/** @param {'max' | 'average'} kind */
const slidingPool = (kind) => ({
  forward: operator({
    arity: 1,
    options: [...WINDOW_OPTIONS, 'channelsLast'],
    build(call, given) {
      const [x, first] = [checkFloats('x', given), firstAxisOf(call)];
      const sides = slidingWindow(x, call.options, first);
      return sizeOf(sides.map(({ size }) => size)) > MAX_SERIAL_WINDOW
        ? poolByReduction(call, x, sides, first, kind === 'max')
        : poolByThreads(call, x, sides, first, kind);
    },
  }),
  backward: operator({
    arity: 2,
    options: [...WINDOW_OPTIONS, 'accumulate'],
    build(call, givenGrad, given) {
      const x = checkFloats('x', given);
      const sides = slidingWindow(x, call.options, 2);
      const grad = checkGradient(givenGrad, x, pooledShape(x, sides, 2));
      return spreadGradient(
        call,
        x,
        sides,
        grad,
        kind === 'max' ? poolByThreads(call, x, sides, 2, 'winners') : undefined,
      );
    },
  }),
});

/** @param {'max' | 'average'} kind */
const globalPool = (kind) => ({
  forward: operator({
    arity: 1,
    options: ['channelsLast'],
    build(call, given) {
      const x = checkFloats('x', given);
      const axes = planeAxes(x, firstAxisOf(call));
      return reducerFor(kind === 'max')(call, x, axes).reshape(
        x.shape.filter((_, axis) => !axes.includes(axis)),
      );
    },
  }),
  backward: operator({
    arity: 2,
    options: ['accumulate'],
    build(call, givenGrad, given) {
      const x = checkFloats('x', given);
      const [axes, size] = [planeAxes(x, 2), sizeOf(x.shape.slice(2))];
      const grad = checkGradient(givenGrad, x, x.shape.slice(0, 2));
      if (kind === 'max')
        return spreadGradient(
          call,
          x,
          [{ ...NO_SIDE, input: size, size }],
          grad,
          choosing('Position', true)(call, x, axes),
        );
      const spread = grad.with(x.shape, [...grad.strides, ...axes.map(() => 0)]);
      return call.map(apply('Divide', widened(x.type), spread, size), x.type);
    },
  }),
});

exports.globalPool = globalPool;
exports.slidingPool = slidingPool;
