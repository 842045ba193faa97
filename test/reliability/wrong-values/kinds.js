'use strict';

// The kinds of parameter that recipes share. A kind is a good value, or a function that gives one, and
// the groups of values.js that may be accepted in its place. Anything else has to be refused.
//
// "!group" is never tried there, because it is valid and would do harm. "converts" allows the errors
// that the engine gives when a TypedArray converts the same value.

const cuda = require('cudajs');
const { VALUES, kept } = require('./values');

const NUMBER = 'zero small huge negative fraction wild';
const ANYTHING = Object.keys(VALUES).join(' ');

const KINDS = {
  anything: [1, ANYTHING],
  boolean: [false, 'boolean'],
  count: [1, 'zero small huge'],
  positive: [2, 'small huge'],
  number: [1, NUMBER],
  string: ['k', 'string'],
  function: [() => () => {}, 'function'],
  // As in a TypedArray, whatever can be converted is an index, a length or an element.
  converted: [0, `${ANYTHING} converts`],
  byteLength: [4, `${ANYTHING} converts`],
  source: [() => [], `${ANYTHING} converts`],
  shape: [() => [2, 2], 'empty list'],
  device: [0, 'zero small device'],
  signal: [undefined, ''],
  stream: [VALUES.stream[0], 'stream'],
  event: [VALUES.event[0], 'event'],
  array: [VALUES.array[0], 'array tensor'],
  bytes: [kept(() => new cuda.Uint8Buffer(16)), 'array tensor'],
  floats: [kept(() => new cuda.Float32Buffer(18)), 'array tensor'],
  deviceData: [VALUES.array[0], 'array tensor memory'],
  type: ['float32', ''],
};

/** A kind that takes one of a few names. */
const choice = (good) => [good, ''];

module.exports = { ANYTHING, KINDS, NUMBER, choice };
