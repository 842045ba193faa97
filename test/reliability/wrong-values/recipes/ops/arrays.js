'use strict';

const { BINARY, UNARY } = require('../../../../addons/ops/standard/functions');
const { NUMBER, choice } = require('../../kinds');
const { ALONG, OUT } = require('./kinds');

const kinds = {
  subscripts: choice('ij,jk'),
  summedAxes: [1, 'zero small'],
  correction: [1, NUMBER],
};

const REDUCE = { ...OUT, axis: 'axes?', keepDims: 'boolean?' };

const recipes = {
  [`${BINARY.join(' ')} shiftLeft shiftRight`]: ['operand', 'operand', OUT],
  [`${UNARY.filter((name) => name !== 'bitwiseInvert').join(' ')} erf sigmoid copy`]: [
    'matrix',
    OUT,
  ],
  bitwiseInvert: ['indices', OUT],
  clip: ['operand', 'operand?', 'operand?', OUT],
  where: ['test', 'operand', 'operand', OUT],
  cast: ['matrix', 'type', OUT],
  'mean min max argmin argmax all any countNonzero': ['matrix', REDUCE],
  'sum prod': ['matrix', { ...REDUCE, type: 'type?' }],
  'variance std': ['matrix', { ...REDUCE, correction: 'correction?' }],
  'cumsum cumulativeProd': ['matrix', { ...ALONG, type: 'type?', includeInitial: 'boolean?' }],
  softmax: ['matrix', ALONG],
  'sort argsort': ['matrix', { ...ALONG, descending: 'boolean?' }],
  topk: ['matrix', 'count', { ...ALONG, out: 'outs?', largest: 'boolean?' }],
  einsum: ['subscripts', 'matrix', 'matrix', { ...OUT, tf32: 'boolean?' }],
  tensordot: ['matrix', 'matrix', { ...OUT, axes: 'summedAxes?', tf32: 'boolean?' }],
  vecdot: ['matrix', 'matrix', ALONG],
};

module.exports = { kinds, recipes };
