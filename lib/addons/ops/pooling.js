'use strict';

const { DTYPES } = require('../../internal');
const { blocksFor, operate } = require('./call');
const { contiguous, deliver } = require('./map');
const { int64s, pointerTo } = require('./parameters');
const { checkAlong, show, sizeOf } = require('./shapes');
const { typeOf } = require('./tensor');
const { checkFloats, checkGradient, typeNames } = require('./types');

/** @import { Call } from './call' */
/** @import { Tensor } from './tensor' */
/** @typedef {{ shape: number[], struct: Buffer }} Window the result's shape, and the kernels' struct */

const WINDOW_OPTIONS = ['size', 'stride', 'padding'];

/** @type {(x: Tensor, options: Readonly<Record<string, unknown>>) => Window} */
function slidingWindow(x, { size, stride = size, padding = 0 }) {
  const inputs = x.shape.slice(2);
  if (inputs.length < 1 || inputs.length > 2) {
    throw new RangeError(
      `x must be [batch, channels, length] or [batch, channels, height, width], but is ${show(x.shape)}`,
    );
  }
  /** @type {(name: string, value: unknown, axis: number, least: number, most?: number) => number} */
  const along = (name, value, axis, least, most) =>
    checkAlong(name, value, axis, inputs.length, least, most);
  const sides = inputs.map((input, axis) => {
    const [width, step] = [along('size', size, axis, 1), along('stride', stride, axis, 1)];
    // More could leave a window with nothing in it.
    const margin = along('padding', padding, axis, 0, Math.floor(width / 2));
    if (input === 0 || input + 2 * margin < width)
      throw new RangeError(`A window of ${size} does not fit ${show(x.shape)}`);
    return [input, Math.floor((input + 2 * margin - width) / step) + 1, width, step, margin];
  });
  return windowOver(
    x,
    sides,
    sides.map(([, output]) => output),
  );
}

/** @type {(x: Tensor) => Window} */
function wholeWindow(x) {
  const size = sizeOf(x.shape.slice(2));
  if (x.shape.length < 3 || size === 0)
    throw new RangeError(
      `x must be [batch, channels, …], with something to pool, but is ${show(x.shape)}`,
    );
  return windowOver(x, [[size, 1, size, 1, 0]], []);
}

/** @type {(x: Tensor, sides: number[][], outputs: number[]) => Window} */
const windowOver = (x, sides, outputs) => ({
  shape: [...x.shape.slice(0, 2), ...outputs],
  struct: int64s([[1, 1, 1, 1, 0], ...sides].slice(-2).flat()),
});

/** @type {(call: Call, x: Tensor, window: Window, isMax: boolean, results: (Tensor | undefined)[]) => void} */
function launchPool(call, x, { shape, struct }, isMax, results) {
  const count = sizeOf(shape);
  call.launch('pool', `pool<${typeNames(x)}>`, blocksFor(count), [
    count,
    struct,
    isMax,
    ...results.map(pointerTo),
    contiguous(call, x).array,
  ]);
}

/**
 * @param {'max' | 'average'} kind
 * @param {'sliding' | 'global'} reach
 */
function pooling(kind, reach) {
  const [known, windowFor] =
    reach === 'global' ? [[], wholeWindow] : [WINDOW_OPTIONS, slidingWindow];
  const isMax = kind === 'max';

  /** @type {(x: unknown, options?: unknown) => Tensor} */
  function forward(given, options) {
    const x = checkFloats('x', given);
    return operate(x, options, known, (call) => {
      const window = windowFor(x, call.options);
      return deliver(call, call.target(window.shape, typeOf(x)), [x], (result) =>
        launchPool(call, x, window, isMax, [result, undefined]),
      );
    });
  }

  /** @type {(grad: unknown, x: unknown, options?: unknown) => Tensor} */
  function backward(givenGrad, given, options) {
    const x = checkFloats('x', given);
    return operate(x, options, [...known, 'accumulate'], (call) => {
      const window = windowFor(x, call.options);
      const [grad, out] = [
        checkGradient(givenGrad, x, window.shape),
        call.target(x.shape, typeOf(x)),
      ];
      const winners = isMax ? call.allocate(window.shape, DTYPES.int64) : undefined;
      if (winners) launchPool(call, x, window, true, [undefined, winners]);
      /** @param {Tensor} result */
      const write = (result) =>
        call.launch('pool', `pool_backward<${typeNames(x)}>`, blocksFor(x.length), [
          x.length,
          window.struct,
          ...[result, contiguous(call, grad), winners].map(pointerTo),
        ]);
      return deliver(call, out, [grad], write, call.accumulate);
    });
  }
  return { forward, backward };
}

exports.pooling = pooling;
