'use strict';

const cuda = require('cudajs');
const { Tensor } = require('cudajs/ops');
const { NUMBER, choice } = require('../kinds');
const { kept } = require('../values');

const TENSOR = 'tensor array';
const tensor = (shape, Class = cuda.Float32Buffer) =>
  kept(() => new Tensor(new Class(shape.reduce((a, b) => a * b)), shape));

const kinds = {
  vector: [tensor([2]), TENSOR],
  matrix: [tensor([2, 2]), TENSOR],
  rows: [tensor([2, 2, 2]), TENSOR],
  image: [tensor([2, 2, 2, 2]), TENSOR],
  narrow: [tensor([2, 2, 1]), TENSOR],
  pixel: [tensor([2, 2, 1, 1]), TENSOR],
  indices: [tensor([2, 2], cuda.Int32Buffer), TENSOR],
  test: [tensor([2, 2], cuda.Uint8Buffer), TENSOR],
  labels: [tensor([2], cuda.Int32Buffer), TENSOR],
  operand: [tensor([2, 2], cuda.Int32Buffer), `${TENSOR} ${NUMBER} bigint`],
  gradient: [tensor([2, 2]), `${TENSOR} ${NUMBER} bigint`],
  scalar: [1, `${NUMBER} bigint`],
  seed: [1, 'zero small huge bigint'],
  axis: [0, 'zero small negative'],
  axes: [0, 'zero small negative empty list'],
  order: [() => [1, 0], ''],
  range: [0, 'undefined null zero small negative empty list'],
  sizes: [2, 'zero small list'],
  widths: [() => [0, 1], 'list hostArray array'],
  outs: [undefined, 'object'],
  activation: choice('relu'),
  training: [true, 'boolean'],
};

const OUT = { out: 'matrix?', stream: 'stream?' };
const ALONG = { ...OUT, axis: 'axis?' };
const BACK = { ...OUT, accumulate: 'boolean?' };
const BACKS = { ...BACK, out: 'outs?' };
const RANDOM = { ...OUT, seed: 'seed', type: 'type?', device: 'device?' };
const TF32 = { tf32: 'boolean?' };
const BIAS = { bias: 'vector?' };
const EPILOGUE = { ...BIAS, activation: 'activation?' };
const LAST = { channelsLast: 'boolean?' };
const CONVOLUTION = {
  ...LAST,
  ...TF32,
  stride: 'sizes?',
  padding: 'sizes?',
  dilation: 'sizes?',
  groups: 'positive?',
};
const NORM = { weight: 'vector?', epsilon: 'number?' };
const BATCH = { ...NORM, ...LAST, training: 'training', mean: 'vector?', variance: 'vector?' };
const WINDOW = { size: 'sizes', stride: 'sizes?', padding: 'sizes?' };

const recipes = {
  fuse: ['function'],
  'Tensor#toJSON': 'It always refuses.',
  'Tensor#[Symbol.toPrimitive]': 'Only the language calls it.',
  Tensor: ['array', 'shape?'],
  'Tensor#reshape Tensor#broadcastTo': ['shape'],
  'Tensor#transpose': ['order?'],
  'Tensor#slice': ['range', 'range'],
  'Tensor#toArrayAsync': [{ stream: 'stream?', signal: 'signal?' }],
  'Tensor#toArray Tensor#dispose Tensor#[nodejs.dispose] Tensor#[nodejs.util.inspect.custom]': [],

  [`add subtract multiply divide floorDivide remainder pow minimum maximum equal notEqual less
    lessEqual greater greaterEqual bitwiseAnd bitwiseOr bitwiseXor shiftLeft shiftRight`]: [
    'operand',
    'operand',
    OUT,
  ],
  'negative abs round sqrt exp log erf relu sigmoid tanh gelu copy': ['matrix', OUT],
  'reluBackward geluBackward sigmoidBackward tanhBackward': ['gradient', 'gradient', BACK],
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

  matmul: ['matrix', 'matrix', { ...OUT, ...TF32 }],
  linear: ['matrix', 'matrix', { ...OUT, ...TF32, ...EPILOGUE }],
  'matmulBackward linearBackward': ['matrix', 'matrix', 'matrix', { ...BACKS, ...TF32 }],
  conv1d: ['rows', 'rows', { ...OUT, ...CONVOLUTION, ...EPILOGUE }],
  conv2d: ['image', 'image', { ...OUT, ...CONVOLUTION, ...EPILOGUE }],
  conv1dBackward: ['narrow', 'rows', 'rows', { ...BACKS, ...CONVOLUTION }],
  conv2dBackward: ['pixel', 'image', 'image', { ...BACKS, ...CONVOLUTION }],
  attention: [
    'matrix',
    'matrix',
    'matrix',
    { ...OUT, mask: 'matrix?', causal: 'boolean?', scale: 'number?' },
  ],
  softmaxBackward: ['matrix', 'matrix', { ...BACK, ...ALONG }],
  crossEntropy: ['matrix', 'labels', OUT],
  crossEntropyBackward: ['number', 'matrix', 'labels', BACK],
  layerNorm: ['matrix', { ...OUT, ...NORM, ...BIAS, rank: 'count?' }],
  rmsNorm: ['matrix', { ...OUT, ...NORM, rank: 'count?' }],
  layerNormBackward: ['matrix', 'matrix', { ...BACKS, ...NORM, rank: 'count?' }],
  batchNorm: ['rows', { ...OUT, ...BATCH, ...BIAS, momentum: 'number?' }],
  batchNormBackward: ['rows', 'rows', { ...BACKS, ...BATCH }],
  'maxPool averagePool': ['image', { ...OUT, ...LAST, ...WINDOW }],
  'maxPoolBackward averagePoolBackward': ['pixel', 'image', { ...BACK, ...WINDOW }],
  'globalMaxPool globalAveragePool': ['image', { ...OUT, ...LAST }],
  'globalMaxPoolBackward globalAveragePoolBackward': ['matrix', 'image', BACK],
};

module.exports = { instances: [tensor([2, 2])], kinds, recipes };
