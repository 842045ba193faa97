'use strict';

const { NUMBER, choice } = require('../../kinds');
const { ALONG, OUT, TENSOR, tensor } = require('./kinds');

const kinds = {
  volume: [tensor([2, 2, 2, 2, 2]), TENSOR],
  voxel: [tensor([2, 2, 1, 1, 1]), TENSOR],
  lossGradient: [1, `${TENSOR} ${NUMBER}`],
  ignoredLabel: [1, 'zero small huge negative'],
  approximation: choice('tanh'),
  lossReduction: choice('sum'),
};

const BACK = { ...OUT, accumulate: 'boolean?' };
const BACKS = { ...BACK, out: 'outs?' };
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
const TRANSPOSED = { ...CONVOLUTION, outputPadding: 'sizes?' };
const NORM = { weight: 'vector?', epsilon: 'number?' };
const BATCH = { ...NORM, ...LAST, training: 'training', mean: 'vector?', variance: 'vector?' };
const WINDOW = { size: 'sizes', stride: 'sizes?', padding: 'sizes?', ceilMode: 'boolean?' };
const AVERAGE = { ...WINDOW, countIncludePad: 'boolean?' };
const GELU = { approximate: 'approximation?' };
const LOSS = { weight: 'vector?', ignoreIndex: 'ignoredLabel?', reduction: 'lossReduction?' };

const recipes = {
  relu: ['matrix', OUT],
  gelu: ['matrix', { ...OUT, ...GELU }],
  'reluBackward sigmoidBackward tanhBackward': ['gradient', 'gradient', BACK],
  geluBackward: ['gradient', 'gradient', { ...BACK, ...GELU }],
  matmul: ['matrix', 'matrix', { ...OUT, ...TF32 }],
  linear: ['matrix', 'matrix', { ...OUT, ...TF32, ...EPILOGUE }],
  'matmulBackward linearBackward': ['matrix', 'matrix', 'matrix', { ...BACKS, ...TF32 }],
  conv1d: ['rows', 'rows', { ...OUT, ...CONVOLUTION, ...EPILOGUE }],
  conv2d: ['image', 'image', { ...OUT, ...CONVOLUTION, ...EPILOGUE }],
  conv3d: ['volume', 'volume', { ...OUT, ...CONVOLUTION, ...EPILOGUE }],
  conv1dBackward: ['narrow', 'rows', 'rows', { ...BACKS, ...CONVOLUTION }],
  conv2dBackward: ['pixel', 'image', 'image', { ...BACKS, ...CONVOLUTION }],
  conv3dBackward: ['voxel', 'volume', 'volume', { ...BACKS, ...CONVOLUTION }],
  convTranspose1d: ['narrow', 'rows', { ...OUT, ...TRANSPOSED, ...EPILOGUE }],
  convTranspose1dBackward: ['rows', 'narrow', 'rows', { ...BACKS, ...TRANSPOSED }],
  convTranspose2d: ['pixel', 'image', { ...OUT, ...TRANSPOSED, ...EPILOGUE }],
  convTranspose2dBackward: ['image', 'pixel', 'image', { ...BACKS, ...TRANSPOSED }],
  convTranspose3d: ['voxel', 'volume', { ...OUT, ...TRANSPOSED, ...EPILOGUE }],
  convTranspose3dBackward: ['volume', 'voxel', 'volume', { ...BACKS, ...TRANSPOSED }],
  attention: [
    'matrix',
    'matrix',
    'matrix',
    { ...OUT, mask: 'matrix?', causal: 'boolean?', scale: 'number?' },
  ],
  softmaxBackward: ['matrix', 'matrix', { ...BACK, ...ALONG }],
  crossEntropy: ['matrix', 'labels', { ...OUT, ...LOSS }],
  crossEntropyBackward: ['lossGradient', 'matrix', 'labels', { ...BACK, ...LOSS }],
  layerNorm: ['matrix', { ...OUT, ...NORM, ...BIAS, rank: 'count?' }],
  rmsNorm: ['matrix', { ...OUT, ...NORM, rank: 'count?' }],
  layerNormBackward: ['matrix', 'matrix', { ...BACKS, ...NORM, rank: 'count?' }],
  batchNorm: ['rows', { ...OUT, ...BATCH, ...BIAS, momentum: 'number?' }],
  batchNormBackward: ['rows', 'rows', { ...BACKS, ...BATCH }],
  maxPool: ['image', { ...OUT, ...LAST, ...WINDOW }],
  averagePool: ['image', { ...OUT, ...LAST, ...AVERAGE }],
  maxPoolBackward: ['pixel', 'image', { ...BACK, ...WINDOW }],
  averagePoolBackward: ['pixel', 'image', { ...BACK, ...AVERAGE }],
  'globalMaxPool globalAveragePool': ['image', { ...OUT, ...LAST }],
  'globalMaxPoolBackward globalAveragePoolBackward': ['matrix', 'image', BACK],
};

module.exports = { kinds, recipes };
