'use strict';

// Checks a convolution's arguments, and works out its shapes. A transposed convolution is the
// gradient of a plain one with respect to its image, and is described as that plain one.

const { check } = require('../../../internal');
const { checkAlong, checkShape, show } = require('../shapes');
const { checkFlag, checkFloats, checkSameType } = require('./checks');
const { checkPadding } = require('./padding');

const { checkChoice, checkInteger } = check;

/** @import { Convolution } from '../nodes/convolution' */
/** @import { Call } from '../planning/call' */
/** @import { Region } from '../planning/region' */
/** @import { Shape } from '../shapes' */
/** @typedef {'image' | 'weight' | 'result'} Role */
/** @typedef {{ input: number, reach: number, stride: number, dilation: number }} Axis `reach` is the span of the taps */
/**
 * The size of y along an axis, the padding before and after the image, and any zeros that have to
 * follow the result.
 * @typedef {{ size: number, padding: number[], surplus: number }} Side
 */
/**
 * @typedef {object} Layer
 * @property {Region} x with the channels second, as `weight` and `shape` have them too
 * @property {Region} weight
 * @property {Shape} shape that of y
 * @property {boolean} isLast whether the caller has the channels last
 * @property {Omit<Convolution, 'direction'>} settings
 * @property {Record<Role, number[][]>} margins the zeros before and after each axis of space that the
 *   window's even padding does not account for
 */

const SIDE_NAMES = ['', 'length', 'height, width', 'depth, height, width'];

/** @type {Record<string, (axis: Axis) => number[]>} */
const NAMED_PADDINGS = {
  valid: () => [0, 0],
  same({ input, reach, stride }) {
    const total = Math.max((Math.ceil(input / stride) - 1) * stride + reach - input, 0);
    return [Math.floor(total / 2), Math.ceil(total / 2)];
  },
};

/** @type {(options: Call['options'], axis: Axis, at: number, rank: number) => Side} */
function plainSide({ padding: given = 0 }, axis, at, rank) {
  const padding =
    typeof given === 'string'
      ? checkChoice('padding', given, NAMED_PADDINGS)(axis)
      : checkPadding(given, at, rank);
  const room = padding[0] + axis.input + padding[1] - axis.reach;
  return { size: Math.floor(room / axis.stride) + 1, padding, surplus: 0 };
}

/** @type {typeof plainSide} */
function transposedSide({ padding: given = 0, outputPadding = 0 }, axis, at, rank) {
  const { input, reach, stride, dilation } = axis;
  const padding = checkPadding(given, at, rank);
  const most = Math.max(stride, dilation) - 1;
  const extra = checkAlong('outputPadding', outputPadding, at, rank, 0, most);
  const size = input > 0 ? (input - 1) * stride + reach + extra - padding[0] - padding[1] : 0;
  // With a whole stride more, the plain convolution would give more than x has.
  return { size, padding, surplus: Math.floor(extra / stride) };
}

/** @type {(rank: number, isTransposed: boolean, isLast: boolean) => string} */
function ruleOfShapes(rank, isTransposed, isLast) {
  const [split, shared] = isTransposed ? ['channels', 'outputs'] : ['outputs', 'channels'];
  const around = (/** @type {string} */ name) =>
    isLast ? `${SIDE_NAMES[rank]}, ${name}` : `${name}, ${SIDE_NAMES[rank]}`;
  return (
    `x must be [batch, ${around('channels')}] and weight [${split}, ${around(`${shared} / groups`)}], ` +
    `with ${split} a multiple of groups`
  );
}

/**
 * @param {Call} call
 * @param {{ rank: number, isTransposed: boolean }} kind
 * @param {unknown} givenX
 * @param {unknown} givenWeight
 * @returns {Layer}
 */
function checkLayer(call, { rank, isTransposed }, givenX, givenWeight) {
  const given = [checkFloats('x', givenX), checkFloats('weight', givenWeight)];
  checkSameType(given);
  const { stride = 1, dilation = 1, groups: count = 1 } = call.options;
  const [groups, isLast] = [checkInteger('groups', count, 1), checkFlag(call, 'channelsLast')];
  const both = () => given.map(({ shape }) => show(shape)).join(' and ');
  const [x, weight] = given.map((each) =>
    isLast && each.shape.length > 1 ? each.moveAxis(-1, 1) : each,
  );
  const [[batch, channels, ...inputs], [split, share, ...taps]] = [x.shape, weight.shape];
  const [taken, outputs] = isTransposed ? [split, share * groups] : [share * groups, split];
  if (
    inputs.length !== rank ||
    taps.length !== rank ||
    channels !== taken ||
    split % groups !== 0
  ) {
    const rule = ruleOfShapes(rank, isTransposed, isLast);
    throw new RangeError(
      `With ${groups} group${groups > 1 ? 's' : ''}, ${rule}, but they are ${both()}`,
    );
  }

  const axes = inputs.map((input, at) => {
    const gap = checkAlong('dilation', dilation, at, rank, 1);
    const step = checkAlong('stride', stride, at, rank, 1);
    return { input, reach: (taps[at] - 1) * gap + 1, stride: step, dilation: gap };
  });
  const sideOf = isTransposed ? transposedSide : plainSide;
  const sides = axes.map((axis, at) => sideOf(call.options, axis, at, rank));
  if (taps.includes(0) || sides.some(({ size }) => size < 1)) {
    const problem = isTransposed
      ? 'x and the weight leave no result inside the padding'
      : 'The weight does not fit inside x';
    throw new RangeError(`${problem}: they are ${both()}`);
  }

  // Few of cuDNN's engines take a padding that differs between the two sides.
  const even = sides.map(({ padding }) => Math.min(...padding));
  const window = {
    stride: axes.map((axis) => axis.stride),
    padding: even,
    dilation: axes.map((axis) => axis.dilation),
  };
  return {
    x,
    weight,
    shape: checkShape([batch, outputs, ...sides.map(({ size }) => size)]),
    isLast,
    settings: { groups, tf32: checkFlag(call, 'tf32'), window },
    margins: {
      image: sides.map(({ padding }, at) => padding.map((width) => width - even[at])),
      weight: [],
      result: sides.map(({ surplus }) => [0, surplus]),
    },
  };
}

exports.checkLayer = checkLayer;
