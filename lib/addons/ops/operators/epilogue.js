'use strict';

// The bias and the activation of a linear layer or a convolution. They are written as maps, and fusion
// hands them to the library where it can take them.

const { check } = require('../../../internal');
const { apply } = require('../planning/expression');
const { isSameShape, show } = require('../shapes');
const { widened } = require('../types');
const { checkSameType, checkTensor } = require('./checks');

const { checkChoice } = check;

/** @import { Call } from '../planning/call' */
/** @import { Region } from '../planning/region' */

const ACTIVATIONS = { relu: 'Relu', gelu: 'Gelu', geluTanh: 'GeluTanh' };

/**
 * @param {Call} call
 * @param {Region} y the layer's result
 * @param {Region} weight
 * @param {number} trailing how many axes of y follow the channels
 */
function withEpilogue(call, y, weight, trailing) {
  const { bias: given, activation } = call.options;
  const type = widened(y.type);
  if (given !== undefined) {
    const bias = checkTensor('bias', given);
    checkSameType([weight, bias]);
    const channels = y.shape[y.shape.length - 1 - trailing];
    if (!isSameShape(bias.shape, [channels])) {
      throw new RangeError(
        `bias must be [${channels}] for the weight ${show(weight.shape)}, but is ${show(bias.shape)}`,
      );
    }
    y = call.map(
      apply('Add', type, y, bias.reshape([bias.length, ...Array(trailing).fill(1)])),
      y.type,
    );
  }
  if (activation === undefined) return y;
  return call.map(apply(checkChoice('activation', activation, ACTIVATIONS), type, y), y.type);
}

/** @type {(call: Call, shape: readonly number[], like: Region) => Region} the sum of no products */
const zeros = (call, shape, { type }) => call.map(apply('Same', widened(type), 0), type, shape);

exports.withEpilogue = withEpilogue;
exports.zeros = zeros;
