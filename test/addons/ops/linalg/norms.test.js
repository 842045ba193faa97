'use strict';

const assert = require('node:assert/strict');
const cuda = require('cudajs');
const { linalg } = require('cudajs/ops');
const { itWithNumPy } = require('../../../support/numpy');
const { tensor } = require('../support');
const { FLOATS, assertAsNumPy, comparedWith, keywords, random } = require('./support');

const TYPES = cuda.isEmulated() ? ['float64'] : [...FLOATS, 'int8', 'float16'];

const calling = (name, x, options = {}) => [
  `np.linalg.${name.replace('Norm', '_norm')}(a${keywords(options)})`,
  (a) => linalg[name](a, options),
  x,
];
const inputs = () => TYPES.map((dtype) => random(dtype, [2, 5, 3]).transpose([0, 2, 1]));

describe('norms and diagonals', () => {
  itWithNumPy('of vectors are NumPy’s', () =>
    assertAsNumPy(
      inputs().flatMap((x) => [
        ...[{}, { axis: 1 }, { axis: [0, -1], keepDims: true }].map((options) =>
          calling('vectorNorm', x, options),
        ),
        ...[0, 1, -1, 2.5, Infinity, -Infinity].map((ord) =>
          calling('vectorNorm', x, { ord, axis: -1 }),
        ),
      ]),
    ),
  );

  itWithNumPy('of matrices are NumPy’s', () =>
    assertAsNumPy(
      inputs().flatMap((x) => [
        calling('matrixNorm', x, { keepDims: true }),
        ...['fro', 1, -1, Infinity, -Infinity].map((ord) => calling('matrixNorm', x, { ord })),
        ...[0, 3, -1, 9].flatMap((offset) => [
          calling('diagonal', x, { offset }),
          calling('trace', x, { offset }),
        ]),
      ]),
    ),
  );

  comparedWith('cuSOLVER')('that come from singular values are NumPy’s', () =>
    assertAsNumPy(
      inputs().flatMap((x) =>
        ['nuc', 2, -2].map((ord) => calling('matrixNorm', x, { ord, keepDims: ord === 2 })),
      ),
    ),
  );

  itWithNumPy('pass NaN on, and are zero for nothing', () => {
    const [spoilt, empty] = [
      tensor('float64', [1, NaN, 0, 2], [2, 2]),
      tensor('float64', [], [2, 0]),
    ];
    assertAsNumPy([
      ...[0, 2, Infinity].map((ord) => calling('vectorNorm', spoilt, { ord, axis: 1 })),
      ...[2, Infinity].map((ord) => [
        'np.zeros(2)',
        (a) => linalg.vectorNorm(a, { ord, axis: 1 }),
        empty,
      ]),
      ...['fro', 'nuc', 1, 2, Infinity].map((ord) => [
        '0.0',
        (a) => linalg.matrixNorm(a, { ord }),
        empty,
      ]),
    ]);
    assert.throws(() => linalg.vectorNorm(empty, { ord: -Infinity }), /something to choose from/);
    assert.throws(() => linalg.matrixNorm(empty, { ord: 3 }), /ord must be 'fro', 'nuc'.*3/);
  });
});
