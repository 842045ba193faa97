'use strict';

// The `padding` of the convolutions and the pools.

const { check } = require('../../../internal');
const { checkAlong } = require('../shapes');

const { typeError } = check;

/**
 * Reads one axis of a padding. That is one number for every side, or has for each of its `rank` axes
 * a number or [before, after].
 * @type {(padding: unknown, axis: number, rank: number, most?: number) => number[]}
 */
function checkPadding(padding, axis, rank, most) {
  if (Array.isArray(padding) && padding.length !== rank) {
    const expected = `a number, or a list of ${rank}, with a number or [before, after] for each axis`;
    throw typeError('padding', expected, padding);
  }
  const [name, own] = Array.isArray(padding)
    ? [`padding[${axis}]`, padding[axis]]
    : ['padding', padding];
  return [0, 1].map((side) => checkAlong(name, own, side, 2, 0, most));
}

exports.checkPadding = checkPadding;
