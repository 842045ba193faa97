'use strict';

// Discrete Fourier transforms. A complex tensor has a last axis of 2, which no option counts.

const { check } = require('../../../internal');
const { halfOf, transformByCufft } = require('../libraries/cufft');
const { MapNode, storeInto } = require('../nodes/map');
const { apply } = require('../planning/expression');
const { operator } = require('../planning/operator');
const { blocksFor } = require('../planning/program');
const { checkAxes, checkAxis, checkShape, isSameShape, show, sizeOf } = require('../shapes');
const { cName } = require('../types');
const { checkTensor } = require('./checks');
const { workedType } = require('./matrices');

const { checkChoice, checkInteger, typeError } = check;

/** @import { DType } from '../../../internal' */
/** @import { Transforms } from '../libraries/cufft' */
/** @import { Call } from '../planning/call' */
/** @import { Program } from '../planning/program' */
/** @import { Region } from '../planning/region' */
/** @import { Shape } from '../shapes' */
/** @typedef {{ axis: number, size: number }} Side the size is that of the signal, never of half a spectrum */
/** @typedef {{ isReal: boolean, isInverse: boolean }} Kind */

/** The most axes that cuFFT transforms at once. */
const MAX_AXES = 3;
const MAX_SIZE = 2 ** 31 - 1;
/** The power of the size by which a forward transform is divided. The inverse has the rest. */
const NORMS = { backward: 0, ortho: 0.5, forward: 1 };

/** @param {Region} region */
const isAligned = ({ alignment, type }) => alignment >= 2 * type.bytes;

/**
 * A scaled copy of x, cut or padded with zeros at the end of each axis.
 * @type {(program: Program, x: Region, shape: Shape, type: DType, scale: number) => Region}
 */
function resized(program, x, shape, type, scale) {
  const out = program.allocate(shape, type);
  const common = shape.map((size, axis) => Math.min(size, x.shape[axis]));
  if (!isSameShape(common, shape)) storeInto(program, out, 0);
  const [part, target] = [x, out].map((region) => region.with(common, region.strides));
  const formula = scale === 1 ? apply('Same', type, part) : apply('Multiply', type, part, scale);
  if (part.length > 0) new MapNode(formula, target).lower(program);
  return out;
}

/** @type {(program: Program, spectra: Region, transforms: Transforms) => void} */
function makeHermitian(program, spectra, { sizes, count, isInterleaved }) {
  const [rows, columns, size] = [1, 1, ...sizes].slice(-MAX_AXES);
  const planes = size % 2 === 0 ? 2 : 1;
  const threads = count * rows * columns * planes;
  const args = [threads, rows, columns, halfOf(size), isInterleaved ? count : 1, planes, spectra];
  program.launch(
    'fft',
    `make_hermitian<${cName(spectra.type)}>`,
    { grid: blocksFor(threads) },
    args,
  );
}

/**
 * One call of cuFFT, along up to three axes. A real transform halves the last of those.
 * @type {(call: Call, x: Region, sides: Side[], kind: Kind, scale: number) => Region}
 */
function transformOnce(call, x, sides, { isReal, isInverse }, scale) {
  const [givesReals, takesReals] = [isReal && isInverse, isReal && !isInverse];
  const [type, axes, sizes] = [
    workedType(x),
    sides.map(({ axis }) => axis),
    sides.map(({ size }) => size),
  ];
  const others = [...x.shape.keys()]
    .slice(0, takesReals ? undefined : -1)
    .filter((axis) => !axes.includes(axis));
  const batch = others.map((axis) => x.shape[axis]);
  const count = sizeOf(batch);
  // cuFFT takes the leading axes or the trailing ones. Any others are moved to the end.
  const isInterleaved = count > 1 && axes.every((axis, i) => axis === i);
  const order = isInterleaved ? [...axes, ...others] : [...others, ...axes];
  /** @param {number[]} own */
  const shapeWith = (own) => (isInterleaved ? [...own, ...batch] : [...batch, ...own]);
  const halved = sizes.with(-1, halfOf(sizes[sizes.length - 1]));
  const signal = checkShape(isReal ? shapeWith(sizes) : [...shapeWith(sizes), 2]);
  const spectrum = checkShape([...shapeWith(isReal ? halved : sizes), 2]);
  const [from, to] = isInverse ? [spectrum, signal] : [signal, spectrum];

  const moved = x.permute(takesReals ? order : [...order, order.length]);
  const transforms = { sizes, count, isInterleaved, isReal, isInverse };
  // Where the input has to be copied anyway, scaling it on the way saves a pass over the result.
  const isCopied =
    givesReals || moved.type !== type || !moved.isContiguous || !isSameShape(moved.shape, from);
  const [made] = call.compute('fft', [x], [[to, type]], (program, [out]) => {
    const isUsable = !isCopied && isAligned(moved);
    const input = isUsable ? moved : resized(program, moved, from, type, isCopied ? scale : 1);
    if (givesReals) makeHermitian(program, input, transforms);
    const target = isAligned(out) ? out : program.allocate(to, type);
    transformByCufft(program, transforms, target, input);
    if (target !== out) storeInto(program, out, target);
  });
  const back = order.map((_, axis) => order.indexOf(axis));
  const result = made.permute(givesReals ? back : [...back, back.length]);
  return isCopied || scale === 1 ? result : call.map(apply('Multiply', type, result, scale), type);
}

/** @type {(call: Call, x: Region, sides: Side[], kind: Kind) => Region} */
function transform(call, x, sides, { isReal, isInverse }) {
  const { norm = 'backward' } = call.options;
  const power = checkChoice('norm', norm, NORMS);
  const scale = sizeOf(sides.map(({ size }) => size)) ** (isInverse ? power - 1 : -power);
  if (sides.length === 0) return call.map(apply('Same', workedType(x), x), workedType(x));

  const halved = isReal ? sides.slice(-1) : [];
  const whole = sides.filter((side) => side !== halved[0]).sort((a, b) => a.axis - b.axis);
  const passes = [];
  for (const rest = [...whole, ...halved]; rest.length > 0;) passes.push(rest.splice(-MAX_AXES));
  // The reals are what a forward transform starts with, and what an inverse one ends with.
  if (isInverse) passes.reverse();
  const result = passes.reduce((value, pass, i) => {
    const kind = { isReal: pass.includes(halved[0]), isInverse };
    return transformOnce(call, value, pass, kind, i === 0 ? scale : 1);
  }, x);
  return call.contiguous(result).reshape(result.shape);
}

/** @type {(given: unknown, kind: Kind) => { x: Region, shape: Shape }} the shape counts complex numbers */
function checkInput(given, { isReal, isInverse }) {
  const x = checkTensor('x', given);
  if (isReal && !isInverse) return { x, shape: x.shape };
  if (x.shape.length >= 2 && x.shape.at(-1) === 2) return { x, shape: x.shape.slice(0, -1) };
  throw new RangeError(
    `x must be complex, as […, length, 2], but is ${show(x.shape)}. For real values, use rfft or rfftn`,
  );
}

/** @type {(name: string, given: unknown, length: number, isHalved: boolean) => number} */
function checkSize(name, given, length, isHalved) {
  if (given !== undefined) return checkInteger(name, given, 1, MAX_SIZE);
  const size = isHalved ? 2 * (length - 1) : length;
  return checkInteger(`${name}, which comes from an axis of length ${length},`, size, 1, MAX_SIZE);
}

/** @param {Kind} kind */
const alongOne = (kind) =>
  operator({
    arity: 1,
    options: ['n', 'axis', 'norm'],
    build(call, given) {
      const [{ x, shape }, { n, axis: chosen = -1 }] = [checkInput(given, kind), call.options];
      const axis = checkAxis(chosen, shape);
      const size = checkSize('n', n, shape[axis], kind.isReal && kind.isInverse);
      return transform(call, x, [{ axis, size }], kind);
    },
  });

/** @param {Kind} kind */
const alongSeveral = (kind) =>
  operator({
    arity: 1,
    options: ['s', 'axes', 'norm'],
    build(call, given) {
      const [{ x, shape }, { s, axes: chosen }] = [checkInput(given, kind), call.options];
      if (s !== undefined && !Array.isArray(s)) throw typeError('s', 'an array of sizes', s);
      const last = [...shape.keys()].slice(s ? Math.max(shape.length - s.length, 0) : 0);
      const axes = chosen === undefined ? last : checkAxes(chosen, shape);
      if (s && s.length !== axes.length)
        throw new RangeError(
          `s must have a size for each of the axes ${show(axes)}, but has ${s.length}`,
        );
      if (kind.isReal && axes.length === 0)
        throw new RangeError('A real transform needs at least one axis');
      const sides = axes.map((axis, i) => {
        const isHalved = kind.isReal && kind.isInverse && i === axes.length - 1;
        const size = s && checkInteger(`s[${i}]`, s[i], -1) >= 0 ? s[i] : undefined;
        return { axis, size: checkSize(`s[${i}]`, size, shape[axis], isHalved) };
      });
      return transform(call, x, sides, kind);
    },
  });

exports.MAX_SIZE = MAX_SIZE;
exports.alongOne = alongOne;
exports.alongSeveral = alongSeveral;
