'use strict';

const { check } = require('../../internal');
const { runConvolution } = require('./cudnn');
const { apartFrom, layerTargets, operateWithPrecision, sumInto } = require('./layer');
const { addressOf, alignmentOf } = require('./library');
const { clear, contiguous, deliver, mapInto } = require('./map');
const { checkAlong, checkShape, show } = require('./shapes');
const { typeOf } = require('./tensor');
const { checkBias, checkFloats, checkGradient, checkSameType, widened } = require('./types');

const { checkInteger } = check;

/** @import { Call } from './call' */
/** @import { Convolution } from './cudnn' */
/** @import { Tensor } from './tensor' */
/** @typedef {Convolution['window']} Window always of two axes */

const OPTIONS = ['stride', 'padding', 'dilation', 'groups'];
/** cuDNN makes no use of more. */
const MAX_ALIGNMENT = 32;

/** @type {(x: unknown, weight: unknown) => Tensor[]} */
function checkOperands(x, weight) {
  const tensors = [checkFloats('x', x), checkFloats('weight', weight)];
  checkSameType(tensors);
  return tensors;
}

/** @type {(rank: number, x: Tensor, weight: Tensor, options: Readonly<Record<string, unknown>>) => { shape: number[], window: Window }} */
function slide(rank, x, weight, { stride = 1, padding = 0, dilation = 1, groups = 1 }) {
  const both = `${show(x.shape)} and ${show(weight.shape)}`;
  const count = checkInteger('groups', groups, 1);
  const [[batch, channels, ...inputs], [outputs, share, ...taps]] = [x.shape, weight.shape];
  if (
    inputs.length !== rank ||
    taps.length !== rank ||
    channels !== share * count ||
    outputs % count !== 0
  ) {
    const sides = rank === 1 ? 'length' : 'height, width';
    throw new RangeError(
      `With ${count} group${count > 1 ? 's' : ''}, x must be [batch, channels, ${sides}] and weight ` +
        `[outputs, channels / groups, ${sides}], with outputs a multiple of groups, but they are ${both}`,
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
      throw new RangeError(`The weight does not fit inside x: they are ${both}`);
    return Math.floor(room / steps[axis]) + 1;
  });
  return {
    shape: checkShape([batch, outputs, ...sides]),
    window: {
      stride: [1, ...steps].slice(-2),
      padding: [0, ...margins].slice(-2),
      dilation: [1, ...gaps].slice(-2),
    },
  };
}

/**
 * @param {Call} call
 * @param {Convolution['direction']} direction
 * @param {Window} window
 * @param {Tensor[]} operands a packed result, and its two inputs
 */
function convolve(call, direction, window, operands) {
  if (operands.some(({ length }) => length === 0)) return void clear(call, operands[0]);
  const packed = operands.map((tensor) => contiguous(call, tensor));
  const tensors = packed.map((tensor) => ({
    shape: tensor.shape.length === 4 ? tensor.shape : tensor.shape.toSpliced(2, 0, 1),
    alignment: alignmentOf(addressOf(tensor), MAX_ALIGNMENT),
  }));
  const [{ dtype }, first, second] = operands;
  if (
    !runConvolution(
      call,
      { direction, dtype, tf32: call.options.tf32 === true, tensors, window },
      packed,
    )
  )
    throw new RangeError(
      `cuDNN has no convolution of ${dtype} ${show(first.shape)} and ${show(second.shape)}`,
    );
}

/** @type {(rank: number) => (x: unknown, weight: unknown, options?: unknown) => Tensor} */
const forward = (rank) => (givenX, givenWeight, options) => {
  const [x, weight] = checkOperands(givenX, givenWeight);
  return operateWithPrecision(x, options, [...OPTIONS, 'bias'], (call) => {
    const { shape, window } = slide(rank, x, weight, call.options);
    const bias = checkBias(call.options.bias, weight);
    return deliver(call, call.target(shape, typeOf(x)), [x, weight, bias ?? 0], (result) => {
      convolve(call, 'forward', window, [result, x, weight]);
      if (!bias) return;
      const inputs = [result, bias.reshape([bias.length, ...Array(rank).fill(1)])];
      mapInto(call, { name: 'Add', type: widened(typeOf(x)), inputs }, result);
    });
  });
};

/** @type {(rank: number) => (grad: unknown, x: unknown, weight: unknown, options?: unknown) => Record<string, Tensor>} */
const backward = (rank) => (givenGrad, givenX, givenWeight, options) => {
  const given = checkOperands(givenX, givenWeight);
  return operateWithPrecision(given[0], options, [...OPTIONS, 'accumulate'], (call) => {
    const { shape, window } = slide(rank, given[0], given[1], call.options);
    const checked = checkGradient(givenGrad, given[0], shape);
    const { out, adds } = layerTargets(call, given[0], given[1]);
    const [grad, x, weight] = apartFrom(call, out, [contiguous(call, checked), ...given]);
    sumInto(call, grad, [...shape.keys()].toSpliced(1, 1), out.bias, adds('bias'));
    deliver(
      call,
      out.weight,
      [],
      (result) => convolve(call, 'filter', window, [result, grad, x]),
      adds('weight'),
    );
    deliver(
      call,
      out.x,
      [],
      (result) => convolve(call, 'data', window, [result, grad, weight]),
      adds('x'),
    );
    return out;
  });
};

exports.backward = backward;
exports.forward = forward;
