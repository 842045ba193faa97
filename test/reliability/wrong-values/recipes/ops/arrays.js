'use strict';

const { ALONG, OUT } = require('./kinds');

const RANDOM = { ...OUT, seed: 'seed', type: 'type?', device: 'device?' };

const recipes = {
  [`add subtract multiply divide floorDivide remainder pow minimum maximum equal notEqual less
    lessEqual greater greaterEqual bitwiseAnd bitwiseOr bitwiseXor shiftLeft shiftRight`]: [
    'operand',
    'operand',
    OUT,
  ],
  'negative abs round sqrt exp log erf sigmoid tanh copy': ['matrix', OUT],
  clip: ['operand', 'operand', 'operand', OUT],
  where: ['test', 'operand', 'operand', OUT],
  cast: ['matrix', 'type', OUT],
  'sum mean min max argmin argmax': ['matrix', { ...OUT, axis: 'axes?', keepDims: 'boolean?' }],
  'cumsum softmax': ['matrix', ALONG],
  'sort argsort': ['matrix', { ...ALONG, descending: 'boolean?' }],
  topk: ['matrix', 'count', { ...ALONG, out: 'outs?', largest: 'boolean?' }],
  'gather take': ['matrix', 'indices', ALONG],
  concat: [['matrix', 'matrix'], ALONG],
  pad: ['matrix', ['widths', 'widths'], { ...OUT, value: 'scalar?' }],
  uniform: ['shape', { ...RANDOM, low: 'number?', high: 'number?' }],
  normal: ['shape', { ...RANDOM, mean: 'number?', deviation: 'number?' }],
};

module.exports = { recipes };
