'use strict';

// What the layers with a weight have in common: linear, conv1d and conv2d.

const { check } = require('../../internal');
const { operate } = require('./call');
const { copyInto } = require('./map');
const { reduceInto } = require('./reduce');
const { overlap, typeOf } = require('./tensor');
const { widened } = require('./types');

const { checkBoolean } = check;

/** @import { Call } from './call' */
/** @import { Tensor } from './tensor' */

/** @type {typeof operate} */
const operateWithPrecision = (first, options, known, fn) =>
  operate(first, options, ['tf32', ...known], (call, given) => {
    checkBoolean('tf32', given.tf32 ?? false);
    return fn(call, given);
  });

/** @type {(call: Call, x: Tensor, weight: Tensor) => { out: Record<'x' | 'weight' | 'bias', Tensor>, adds: (name: 'x' | 'weight' | 'bias') => boolean }} */
const layerTargets = (call, x, weight) =>
  call.gradientTargets({
    x: [x.shape, typeOf(x)],
    weight: [weight.shape, typeOf(x)],
    bias: [[weight.shape[0]], typeOf(x)],
  });

/** @type {(call: Call, tensor: Tensor) => Tensor} */
const copyOf = (call, tensor) =>
  copyInto(call, tensor, call.allocate(tensor.shape, typeOf(tensor)));

/**
 * Copies the inputs that one gradient would overwrite before another has read them.
 * @type {(call: Call, out: Record<string, Tensor>, inputs: Tensor[]) => Tensor[]}
 */
const apartFrom = (call, out, inputs) =>
  inputs.map((input) =>
    Object.values(out).some((target) => overlap(target, input)) ? copyOf(call, input) : input,
  );

/** @type {(call: Call, x: Tensor, axes: number[], out: Tensor, accumulate: boolean) => Tensor} */
const sumInto = (call, x, axes, out, accumulate) =>
  reduceInto(
    call,
    { name: 'Same', type: widened(typeOf(x)), inputs: [x] },
    { axes },
    out,
    accumulate,
  );

exports.apartFrom = apartFrom;
exports.copyOf = copyOf;
exports.layerTargets = layerTargets;
exports.operateWithPrecision = operateWithPrecision;
exports.sumInto = sumInto;
