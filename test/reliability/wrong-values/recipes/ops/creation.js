'use strict';

const { NUMBER } = require('../../kinds');
const { OUT, TENSOR } = require('./kinds');

const kinds = {
  values: [() => [1, 2], `${NUMBER} bigint boolean empty list hostArray ${TENSOR} converts`],
  // As a size, a huge number is valid and would take all the memory.
  side: [2, 'zero small !huge'],
  bound: [2, `${NUMBER} bigint`],
  laterBound: [2, `${NUMBER} bigint undefined`],
  columnCount: [2, 'zero small !huge undefined'],
  diagonal: [0, 'zero small huge negative'],
  floatType: ['float32', TENSOR],
  integerType: ['int32', TENSOR],
  typeKind: ['integral', 'empty'],
};

const LIKE = { ...OUT, type: 'type?' };
const CREATE = { ...LIKE, device: 'device?' };
const RANDOM = { ...CREATE, seed: 'seed' };

const recipes = {
  tensor: ['values', { type: 'type?', device: 'device?', shape: 'shape?' }],
  asarray: ['values', { type: 'type?', device: 'device?', copy: 'boolean?' }],
  // `empty` and `emptyLike` are other names for two of these.
  'zeros ones': ['shape', CREATE],
  'zerosLike onesLike': ['matrix', LIKE],
  full: ['shape', 'scalar', CREATE],
  fullLike: ['matrix', 'scalar', LIKE],
  arange: ['bound', 'laterBound', 'laterBound', CREATE],
  linspace: ['number', 'number', 'side', { ...CREATE, endpoint: 'boolean?' }],
  eye: ['side', 'columnCount', { ...CREATE, k: 'diagonal?' }],
  'tril triu': ['matrix', { ...OUT, k: 'diagonal?' }],
  uniform: ['shape', { ...RANDOM, low: 'number?', high: 'number?' }],
  normal: ['shape', { ...RANDOM, mean: 'number?', deviation: 'number?' }],
  finfo: ['floatType'],
  iinfo: ['integerType'],
  isdtype: ['floatType', 'typeKind'],
  canCast: ['floatType', 'type'],
  resultType: ['operand', 'operand'],
};

module.exports = { kinds, recipes };
