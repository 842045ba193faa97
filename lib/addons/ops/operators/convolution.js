'use strict';

const { check } = require('../../../internal');
const { convolveByCudnn } = require('../libraries/cudnn-convolution');
const { LayerNode } = require('../nodes/layer');
const { operator } = require('../planning/operator');
const { checkAlong, checkShape, packedStrides, show } = require('../shapes');
const { checkFlag, checkFloats, checkGradient, checkSameType } = require('./checks');
const { withEpilogue, zeros } = require('./epilogue');
const { sumOver } = require('./reductions');

const { checkInteger } = check;

/** @import { Convolution } from '../libraries/cudnn-convolution' */
/** @import { Call } from '../planning/call' */
/** @import { Region } from '../planning/region' */
/** @import { Shape } from '../shapes' */
/**
 * A call's operands and its result's shape, each with the channels second.
 * @typedef {{ x: Region, weight: Region, shape: Shape, window: Convolution['window'], isLast: boolean }} Layer
 */

const OPTIONS = ['stride', 'padding', 'dilation', 'groups', 'tf32', 'channelsLast'];

/** @type {(call: Call, rank: number, x: unknown, weight: unknown) => Layer} */
function checkLayer(call, rank, givenX, givenWeight) {
  const given = [checkFloats('x', givenX), checkFloats('weight', givenWeight)];
  checkSameType(given);
  const { stride = 1, padding = 0, dilation = 1, groups = 1 } = call.options;
  const [count, isLast] = [checkInteger('groups', groups, 1), checkFlag(call, 'channelsLast')];
  const both = () => given.map(({ shape }) => show(shape)).join(' and ');
  const [x, weight] = given.map((each) =>
    isLast && each.shape.length > 1 ? each.moveAxis(-1, 1) : each,
  );
  const [[batch, channels, ...inputs], [outputs, share, ...taps]] = [x.shape, weight.shape];
  if (
    inputs.length !== rank ||
    taps.length !== rank ||
    channels !== share * count ||
    outputs % count !== 0
  ) {
    const sides = rank === 1 ? 'length' : 'height, width';
    const around = (/** @type {string} */ name) =>
      isLast ? `${sides}, ${name}` : `${name}, ${sides}`;
    throw new RangeError(
      `With ${count} group${count > 1 ? 's' : ''}, x must be [batch, ${around('channels')}] and weight ` +
        `[outputs, ${around('channels / groups')}], with outputs a multiple of groups, but they are ${both()}`,
    );
  }
  /** @type {(name: string, value: unknown, least: number) => number[]} */
  const each = (name, value, least) =>
    inputs.map((_, axis) => checkAlong(name, value, axis, rank, least));
  const [steps, margins, gaps] = [
    each('stride', stride, 1),
    each('padding', padding, 0),
    each('dilation', dilation, 1),
  ];
  const sides = inputs.map((input, axis) => {
    const room = input + 2 * margins[axis] - (taps[axis] - 1) * gaps[axis] - 1;
    if (room < 0 || taps[axis] === 0)
      throw new RangeError(`The weight does not fit inside x: they are ${both()}`);
    return Math.floor(room / steps[axis]) + 1;
  });
  const window = {
    stride: [1, ...steps].slice(-2),
    padding: [0, ...margins].slice(-2),
    dilation: [1, ...gaps].slice(-2),
  };
  return { x, weight, shape: checkShape([batch, outputs, ...sides]), window, isLast };
}

/**
 * As cuDNN wants a contiguous region: with four axes, the channels second, and strides that show
 * the order even of axes with one element.
 * @type {(stored: Region, isLast: boolean) => Region}
 */
function forCudnn(stored, isLast) {
  const shape =
    stored.shape.length === 4 ? stored.shape : stored.shape.toSpliced(isLast ? 1 : 2, 0, 1);
  const region = stored.with(shape, packedStrides(shape));
  return isLast ? region.moveAxis(-1, 1) : region;
}

/**
 * @param {Call} call
 * @param {Layer} layer
 * @param {Convolution['direction']} direction
 * @param {Region[]} inputs with the channels second, as `shape` has them
 * @param {Shape} shape
 * @returns {Region} contiguous, with the channels where the caller has them
 */
function convolve(call, { window, isLast: wantsLast }, direction, inputs, shape) {
  const convolution = { direction, window, tf32: checkFlag(call, 'tf32') };
  // An image that only shows its channels second is not transposed.
  const isLast = wantsLast || (!inputs[0].isContiguous && inputs[0].moveAxis(1, -1).isContiguous);
  const storedShape = isLast ? [...shape.toSpliced(1, 1), shape[1]] : shape;
  let out;
  if (inputs.some(({ length }) => length === 0)) {
    out = zeros(call, storedShape, inputs[0]);
  } else {
    const [first, second] = inputs.map((each) =>
      call.contiguous(isLast ? each.moveAxis(1, -1) : each),
    );
    const activations = isLast && direction === 'forward' ? ['Relu'] : undefined;
    out = call.trace.allocate(storedShape, first.type);
    call.trace.add(
      new LayerNode(
        'convolution',
        [first, second],
        out,
        activations,
        (program, target, epilogue) => {
          const regions = [target, first, second].map((each) => forCudnn(each, isLast));
          return convolveByCudnn(program, regions, convolution, epilogue);
        },
      ),
    );
  }
  return isLast === wantsLast ? out : call.copy(out.moveAxis(-1, 1));
}

/** @param {number} rank */
const convolution = (rank) => ({
  forward: operator({
    arity: 2,
    options: [...OPTIONS, 'bias', 'activation'],
    build(call, givenX, givenWeight) {
      const layer = checkLayer(call, rank, givenX, givenWeight);
      const y = convolve(call, layer, 'forward', [layer.x, layer.weight], layer.shape);
      return withEpilogue(call, y, givenWeight, layer.isLast ? 0 : rank);
    },
  }),
  backward: operator({
    arity: 3,
    options: [...OPTIONS, 'accumulate'],
    build(call, givenGrad, givenX, givenWeight) {
      const layer = checkLayer(call, rank, givenX, givenWeight);
      const { x, weight, shape, isLast } = layer;
      const given = checkGradient(
        givenGrad,
        x,
        isLast ? [...shape.toSpliced(1, 1), shape[1]] : shape,
      );
      const grad = isLast ? given.moveAxis(-1, 1) : given;
      return {
        x: convolve(call, layer, 'data', [grad, weight], x.shape),
        weight: convolve(call, layer, 'filter', [grad, x], weight.shape),
        bias: sumOver(call, grad, [...shape.keys()].toSpliced(1, 1)).reshape([shape[1]]),
      };
    },
  }),
});

exports.convolution = convolution;
