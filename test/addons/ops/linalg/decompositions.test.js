'use strict';

const assert = require('node:assert/strict');
const ops = require('cudajs/ops');
const { askNumPy, itWithNumPy } = require('../../../support/numpy');
const { tensor } = require('../support');
const s = require('./support');

const { FLOATS, assertAsNumPy, assertNear, definite, matricesOf, random, strided } = s;
const { cholesky, eigh, eigvalsh, matrixRank, qr, svd, svdvals } = ops.linalg;
const [compared, itWithSolver] = [s.comparedWith('cuSOLVER'), s.itWith('cuSOLVER')];

const SQUARES = [
  [1, 1],
  [5, 5],
  [100, 100],
  [3, 1, 1],
  [2, 3, 4, 4],
  [2, 32, 32],
  [3, 40, 40],
  [2, 70, 70],
];
const OBLONGS = [
  [7, 3],
  [3, 7],
  [1, 4],
  [4, 1],
  [90, 50],
  [2, 3, 6, 4],
  [3, 4, 6],
  [2, 33, 40],
];

const failure = (message) => ({ name: 'RangeError', code: 'ERR_CUDAJS_KERNEL', message });

/** Matrices of low rank, and ones whose squares the type cannot hold. */
function awkward(dtype) {
  const huge = dtype === 'float32' ? 1e30 : 1e250;
  const elements = [
    () => 0,
    () => 1,
    (i, j, at) => at(i, 0) * at(j, 0),
    (i, j, at) => at(i, j) * huge,
    (i, j, at) => at(i, j) / huge,
  ];
  return [
    [6, 6],
    [3, 6, 6],
  ].flatMap((shape) => elements.map((each) => matricesOf(dtype, shape, each)));
}

const everyKind = (dtype, shapes) => [
  ...shapes.map((shape) => random(dtype, shape)),
  strided(random(dtype, shapes.at(-1))),
  ...awkward(dtype),
];

/** A vector's sign is free, so NumPy works out pairs of expressions that have to be equal. */
function assertIdentities(questions) {
  askNumPy(questions).forEach((sides, i) => {
    const {
      expression,
      inputs: [x],
    } = questions[i];
    for (let j = 0; j < sides.length; j += 2)
      assertNear(
        sides[j],
        sides[j + 1],
        `Pair ${j / 2} of ${expression}, for input ${i} of [${x.shape}],`,
      );
  });
}
const orthonormal = (x) => `${x}.mT @ ${x}, np.eye(${x}.shape[-1]) + 0 * (${x}.mT @ ${x})`;

describe('decompositions', () => {
  for (const dtype of FLOATS) {
    compared(`by Cholesky are NumPy’s, and read one triangle, in ${dtype}`, () =>
      assertAsNumPy(
        SQUARES.flatMap((shape) => {
          const x = definite(dtype, shape);
          const [below, above] = [(i, j) => i >= j, (i, j) => i <= j].map((keeps) =>
            ops.add(
              x,
              matricesOf(dtype, shape, (i, j) => (keeps(i, j) ? 0 : NaN)),
            ),
          );
          return [
            ['np.linalg.cholesky(a)', cholesky, strided(x)],
            ['np.linalg.cholesky(a)', cholesky, below],
            ['np.linalg.cholesky(a, upper=True)', (a) => cholesky(a, { upper: true }), above],
            ['np.linalg.eigvalsh(np.tril(a))', eigvalsh, below],
          ];
        }),
      ),
    );

    compared(`by QR give the matrix back, in ${dtype}`, () =>
      assertIdentities(
        everyKind(dtype, [...SQUARES, ...OBLONGS]).flatMap((x) =>
          ['reduced', 'complete'].map((mode) => ({
            expression: `b @ c, a, ${orthonormal('b')}, c, np.triu(c), abs(c), abs(np.linalg.qr(a.astype('f8'), '${mode}').R)`,
            inputs: [x, ...Object.values(qr(x, { mode }))],
          })),
        ),
      ),
    );

    compared(`into eigenvalues are NumPy’s, in ${dtype}`, () => {
      const inputs = everyKind(dtype, SQUARES);
      assertAsNumPy(inputs.map((x) => ['np.linalg.eigvalsh(a)', eigvalsh, x]));
      const expression = `b, np.linalg.eigvalsh(a), np.tril(c * b[..., None, :] @ c.mT), np.tril(a), ${orthonormal('c')}`;
      assertIdentities(inputs.map((x) => ({ expression, inputs: [x, ...Object.values(eigh(x))] })));
    });

    compared(`into singular values are NumPy’s, in ${dtype}`, () => {
      const inputs = everyKind(dtype, [...SQUARES, ...OBLONGS]);
      assertAsNumPy(
        inputs.flatMap((x) => [
          ['np.linalg.svdvals(a)', svdvals, x],
          ['np.linalg.matrix_rank(a, rtol=1e-5)', (a) => matrixRank(a, { rtol: 1e-5 }), x],
        ]),
      );
      const product = 'b[..., :c.shape[-1]] * c[..., None, :] @ d[..., :c.shape[-1], :]';
      assertIdentities(
        inputs.flatMap((x) =>
          [true, false].map((fullMatrices) => ({
            expression:
              `c, np.linalg.svdvals(a), ${product}, a, ${orthonormal('b')}, ${orthonormal('d.mT')}, ` +
              `b.shape + d.shape, sum((x.shape for x in np.linalg.svd(a, ${Number(fullMatrices)})[::2]), ())`,
            inputs: [x, ...Object.values(svd(x, { fullMatrices }))],
          })),
        ),
      );
    });
  }

  compared('take very many matrices, integers and 16-bit floats', () =>
    assertAsNumPy(
      [
        definite('float32', [70_000, 2, 2]),
        ...['int16', 'float16'].map((dtype) => tensor(dtype, [4, 2, 2, 5], [2, 2])),
      ].flatMap((x) => [
        ['np.linalg.cholesky(a)', cholesky, x],
        ['np.linalg.eigvalsh(a)', eigvalsh, x],
        ['np.linalg.svdvals(a)', svdvals, x],
        ['np.linalg.matrix_rank(a)', matrixRank, x],
      ]),
    ),
  );

  compared('find a rank with NumPy’s tolerance', () =>
    assertAsNumPy(awkward('float64').map((x) => ['np.linalg.matrix_rank(a)', matrixRank, x])),
  );

  itWithNumPy('of nothing have NumPy’s shapes and values', () =>
    assertAsNumPy([
      ...[
        [0, 0],
        [0, 3, 3],
      ].flatMap((shape) => [
        ['np.linalg.cholesky(a)', cholesky, random('float32', shape)],
        ['np.linalg.eigh(a)', eigh, random('float32', shape)],
      ]),
      ...[
        [3, 0],
        [2, 0, 3],
        [0, 3, 2],
      ]
        .map((shape) => random('float32', shape))
        .flatMap((x) => [
          ['np.linalg.qr(a)', qr, x],
          ["np.linalg.qr(a, 'complete')", (a) => qr(a, { mode: 'complete' }), x],
          ['np.linalg.svd(a)', svd, x],
          ['np.linalg.svd(a, False)', (a) => svd(a, { fullMatrices: false }), x],
          ['np.zeros(a.shape[:-2])', matrixRank, x],
        ]),
    ]),
  );

  itWithSolver('fail on a matrix that is not positive definite, or not finite', () => {
    for (const [shape, name] of [
      [[3, 3], 'The matrix'],
      [[300, 300], 'The matrix'],
      [[5, 3, 3], 'Matrix 4 of a batch of 5'],
      [[2, 70, 70], 'Matrix 1 of a batch of 2'],
    ]) {
      for (const [back, value] of [
        [1, -1],
        [1, Infinity],
        [2, NaN],
      ]) {
        const x = definite('float32', shape);
        x.array[x.length - back] = value;
        assert.throws(() => cholesky(x).toArray(), failure(`${name} is not positive definite`));
        if (Number.isFinite(value)) continue;
        for (const result of [
          eigvalsh(x),
          eigh(x).eigenvectors,
          svdvals(x),
          svd(x).U,
          matrixRank(x),
        ])
          assert.throws(() => result.toArray(), failure(`${name} holds NaN or an infinity`));
        assert.ok(!Number.isFinite(qr(x).R.array.at(-1)));
      }
    }
  });

  it('refuse what is no matrix, and results that would be too large', () => {
    const zeros = (...shape) => tensor('float32', [0], []).broadcastTo(shape);
    for (const [call, message] of [
      [() => svd(zeros(3)), /x must be \[…, rows, columns\], but is \[3\]/],
      [() => eigh(zeros(3, 2)), /x must be square/],
      [() => qr(zeros(2, 2), { mode: 'r' }), /mode must be one of 'reduced', 'complete'/],
      [() => svd(zeros(1e6, 2)), /fewer than 2\^31 elements.*\[1000000, 1000000\]/],
      [() => matrixRank(zeros(2, 2), { rtol: -1 }), /rtol must be/],
    ])
      assert.throws(call, { name: 'RangeError', message });
  });
});
