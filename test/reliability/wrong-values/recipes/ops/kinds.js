'use strict';

const cuda = require('cudajs');
const { Tensor } = require('cudajs/ops');
const { NUMBER, choice } = require('../../kinds');
const { kept } = require('../../values');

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

module.exports = { ALONG, OUT, TENSOR, kinds, tensor };
