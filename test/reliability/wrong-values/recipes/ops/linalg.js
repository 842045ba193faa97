'use strict';

const cuda = require('cudajs');
const { NUMBER, choice } = require('../../kinds');
const { TENSOR, tensor } = require('./kinds');

const kinds = {
  fftNorm: choice('ortho'),
  qrMode: choice('complete'),
  vectorOrder: [1, NUMBER],
  matrixOrder: [1, 'small negative wild'],
  offset: [0, 'zero small huge negative'],
  lengths: [() => [2], 'empty list'],
  signalAxes: [0, 'zero small negative empty list'],
  anyOut: [undefined, TENSOR],
  ranks: [tensor([2], cuda.Int64Buffer), TENSOR],
};

const OUT = { out: 'anyOut?', stream: 'stream?' };
const OUTS = { out: 'outs?', stream: 'stream?' };
const ALONG_ONE = { ...OUT, n: 'positive?', axis: 'axis?', norm: 'fftNorm?' };
const ALONG_SEVERAL = { ...OUT, s: 'lengths?', axes: 'signalAxes?', norm: 'fftNorm?' };

const recipes = {
  'linalg.solve': ['matrix', 'matrix', OUT],
  'linalg.inv linalg.det linalg.eigvalsh linalg.svdvals': ['matrix', OUT],
  'linalg.slogdet linalg.eigh': ['matrix', OUTS],
  'linalg.cholesky': ['matrix', { ...OUT, upper: 'boolean?' }],
  'linalg.qr': ['matrix', { ...OUTS, mode: 'qrMode?' }],
  'linalg.svd': ['matrix', { ...OUTS, fullMatrices: 'boolean?' }],
  'linalg.matrixRank': ['rows', { ...OUT, out: 'ranks?', rtol: 'number?' }],
  'linalg.vectorNorm': [
    'matrix',
    { ...OUT, axis: 'axes?', keepDims: 'boolean?', ord: 'vectorOrder?' },
  ],
  'linalg.matrixNorm': ['matrix', { ...OUT, keepDims: 'boolean?', ord: 'matrixOrder?' }],
  'linalg.diagonal linalg.trace': ['matrix', { ...OUT, offset: 'offset?' }],
  'fft.fft fft.ifft fft.rfft fft.irfft': ['matrix', ALONG_ONE],
  'fft.fftn fft.ifftn fft.rfftn fft.irfftn': ['matrix', ALONG_SEVERAL],
  'fft.fftfreq fft.rfftfreq': [
    'positive',
    { ...OUT, d: 'number?', type: 'type?', device: 'device?' },
  ],
  'fft.fftshift fft.ifftshift': ['matrix', { ...OUT, axes: 'axes?' }],
};

module.exports = { kinds, recipes };
