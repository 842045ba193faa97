'use strict';

const { ALONG, OUT } = require('./kinds');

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
const NORM = { weight: 'vector?', epsilon: 'number?' };
const BATCH = { ...NORM, ...LAST, training: 'training', mean: 'vector?', variance: 'vector?' };
const WINDOW = { size: 'sizes', stride: 'sizes?', padding: 'sizes?' };

const recipes = {
  'relu gelu': ['matrix', OUT],
  'reluBackward geluBackward sigmoidBackward tanhBackward': ['gradient', 'gradient', BACK],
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

module.exports = { recipes };
