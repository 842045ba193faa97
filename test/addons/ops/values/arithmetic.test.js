'use strict';

const ops = require('cudajs/ops');
const r = require('../reference');
const { describeCases, POSITIVE, ints } = require('./cases');

describeCases('an arithmetic operator', ({ define }) => {
  for (const [name, fn, torch] of [
    ['add', (a, b) => a + b],
    ['subtract', (a, b) => a - b],
    ['multiply', (a, b) => a * b],
    ['divide', (a, b) => a / b],
    ['floorDivide', (a, b) => Math.floor(a / b), 'floor_divide'],
    ['remainder', (a, b) => a - b * Math.floor(a / b)],
    ['minimum', Math.min],
    ['maximum', Math.max],
  ]) {
    define(
      name,
      [
        [2, 1, 5],
        [3, 1],
      ],
      ops[name],
      (a, b) => r.map(fn, a, b),
      `torch.${torch ?? name}(a, b)`,
    );
  }
  for (const [name, fn, torch] of [
    ['equal', (a, b) => +(a === b), 'a == b'],
    ['notEqual', (a, b) => +(a !== b), 'a != b'],
    ['less', (a, b) => +(a < b), 'a < b'],
    ['lessEqual', (a, b) => +(a <= b), 'a <= b'],
    ['greater', (a, b) => +(a > b), 'a > b'],
    ['greaterEqual', (a, b) => +(a >= b), 'a >= b'],
    ['bitwiseAnd', (a, b) => a & b, 'a & b'],
    ['bitwiseOr', (a, b) => a | b, 'a | b'],
    ['bitwiseXor', (a, b) => a ^ b, 'a ^ b'],
    ['shiftLeft', (a, b) => a << b, 'a << b'],
    ['shiftRight', (a, b) => a >> b, 'a >> b'],
  ]) {
    define(
      name,
      [ints([37], -4, 5), ints([37], 0, 4)],
      ops[name],
      (a, b) => r.map(fn, a, b),
      torch,
    );
  }
  define('pow', [POSITIVE, [5]], ops.pow, (a, b) => r.map(Math.pow, a, b), 'a ** b');
  define(
    'clip',
    [[3, 5]],
    (a) => ops.clip(a, -1, 0.5),
    (a) => r.map((x) => Math.min(Math.max(x, -1), 0.5), a),
    'a.clip(-1, 0.5)',
  );
  define(
    'where',
    [ints([3, 1], 0, 2, 'uint8'), [5]],
    (a, b) => ops.where(a, b, 7),
    (a, b) => r.map((test, x) => (test ? x : 7), a, b),
    'torch.where(a != 0, b, 7)',
  );
  define(
    'cast',
    [{ shape: [19], low: -100, high: 100 }],
    (a) => ops.cast(a, 'int16'),
    (a) => r.map(Math.trunc, a),
    'a.short()',
  );
});
