'use strict';

const assert = require('node:assert/strict');
const ops = require('cudajs/ops');
const { assertValues } = require('../../../support');
const { itWithNumPy } = require('../../../support/numpy');
const { tensor } = require('../support');
const { fewOnEmulator } = require('../ways');
const s = require('./support');

const { FLOATS, assertAsNumPy, matricesOf, random, regular, strided } = s;
const { det, inv, slogdet, solve } = ops.linalg;
const [compared, itWithSolver] = [s.comparedWith('cuSOLVER'), s.itWith('cuSOLVER')];

/** One matrix, batches that are solved together, and a batch that is solved in turn. */
const SHAPES = [
  [1, 1],
  [5, 5],
  [100, 100],
  [7, 1, 1],
  [2, 3, 4, 4],
  [3, 40, 40],
  [2, 70, 70],
];

const casesOf = (a) => [
  ['np.linalg.inv(a)', inv, a],
  ['np.linalg.det(a)', det, a],
  ['np.linalg.slogdet(a)', slogdet, a],
];
const solving = (a, b) => ['np.linalg.solve(a, b)', solve, a, b];

describe('linear systems', () => {
  for (const dtype of FLOATS) {
    compared(`are solved as by NumPy, in ${dtype}`, () =>
      assertAsNumPy(
        SHAPES.flatMap((shape) => {
          const [a, n] = [regular(dtype, shape), shape.at(-1)];
          const sides = [[n], [n, 3], shape.with(-1, 2), [2, ...shape.map(() => 1).slice(1), n, 2]];
          return [
            ...casesOf(a),
            ...casesOf(strided(a)),
            ...sides.map((side) => solving(a, random(dtype, side))),
            solving(strided(a), strided(random(dtype, shape))),
          ];
        }),
      ),
    );
  }

  itWithNumPy('need no library when they are many and small', () => {
    for (const n of fewOnEmulator([5, 7, 8], [1, 2, 3, 16, 17, 32]).flat()) {
      const a = regular('float64', [37, n, n]);
      assertAsNumPy([['np.linalg.inv(a)', inv, a], solving(a, random('float64', [37, n, 2]))]);
    }
    const batch = (...last) => tensor('float64', [0, 2, 4, 0, ...last], [2, 2, 2]);
    const b = tensor('float64', [1, 1]);
    assertValues(solve(batch(1, NaN, 0, 1), b), [0.25, 0.5, NaN, NaN]);
    assert.throws(
      () => solve(batch(1, 2, 2, 4), b).toArray(),
      /Matrix 1 of a batch of 2 is singular/,
    );
  });

  compared('may be large, or very many', () =>
    assertAsNumPy([
      solving(regular('float64', [1100, 1100]), random('float64', [1100])),
      solving(regular('float32', [300_000, 2, 2]), random('float32', [2])),
      solving(regular('float32', [17, 260, 260]), random('float32', [260, 2])),
      solving(regular('float32', [2, 3, 3]), random('float32', [3, 70_000])),
    ]),
  );

  itWithNumPy('may be empty', () =>
    assertAsNumPy([
      ...[
        [0, 0],
        [2, 0, 0],
        [0, 3, 3],
      ].flatMap((shape) => casesOf(random('float32', shape))),
      solving(random('float32', [0, 0]), random('float32', [0])),
      solving(regular('float32', [2, 2]), random('float32', [2, 0])),
      solving(regular('float32', [2, 2]), random('float32', [0, 2, 1])),
    ]),
  );

  it('give float64 for integers, and float32 for 16-bit floats', () => {
    const empty = (dtype) => tensor(dtype, [], [0, 0]);
    assert.deepEqual(
      ['int8', 'uint64', 'float16', 'bfloat16'].map((dtype) => inv(empty(dtype)).dtype),
      ['float64', 'float64', 'float32', 'float32'],
    );
    assert.equal(solve(empty('float32'), empty('float64')).dtype, 'float64');
  });

  itWithSolver('take those types', () => {
    for (const dtype of ['int32', 'float16'])
      assertValues(
        solve(tensor(dtype, [0, 2, 4, 0], [2, 2]), tensor('float32', [1, 1])),
        [0.25, 0.5],
      );
  });

  compared('have determinants of zero, and ones that overflow on the way or in the end', () => {
    const diagonal = (...values) =>
      matricesOf('float32', [values.length, values.length], (i, j) => (i === j ? values[i] : 0));
    const flat = (shape) => matricesOf('float32', shape, (i, j, at) => (j === 1 ? 0 : at(i, j)));
    assertAsNumPy([
      ...[flat([3, 3]), flat([4, 3, 3]), diagonal(1e30, -1e30, 1e-30), diagonal(1, 1)].flatMap(
        (a) => casesOf(a).slice(1),
      ),
      ['np.linalg.slogdet(a)', slogdet, diagonal(1e30, -1e30, 1e30)],
    ]);
    assertValues(det(diagonal(1e30, -1e30)), [-Infinity]);
  });

  itWithSolver('fail if they are singular, and only for those who use the result', () => {
    for (const [shape, name] of [
      [[3, 3], 'The matrix'],
      [[5, 3, 3], 'Matrix 1 of a batch of 5'],
      [[2, 70, 70], 'Matrix 1 of a batch of 2'],
    ]) {
      const [good, bad] = [regular('float32', shape), regular('float32', shape)];
      const row = shape.length > 2 ? bad.slice(1, 2) : bad.slice(2);
      ops.multiply(row, 0, { out: row });
      const [failed, sound] = [solve(bad, good), solve(good, good)];
      const expected = {
        name: 'RangeError',
        code: 'ERR_CUDAJS_KERNEL',
        message: `${name} is singular`,
      };
      assert.ok(Math.abs(sound.array[0] - 1) < 1e-5);
      for (const result of [failed, ops.add(failed, 1), inv(bad)])
        assert.throws(() => result.toArray(), expected);
    }
  });

  itWithSolver('pass NaN on', () => {
    for (const shape of [
      [3, 3],
      [600, 600],
      [4, 3, 3],
      [4, 100, 100],
    ]) {
      for (const isEverywhere of [false, true]) {
        const a = regular('float32', shape);
        a.array.fill(NaN, 0, isEverywhere ? shape.at(-1) ** 2 : 1);
        for (const result of [
          solve(a, random('float32', shape.slice(-1))),
          det(a),
          slogdet(a).sign,
        ])
          assert.equal(result.array[0], NaN, `${shape} ${isEverywhere}`);
      }
    }
  });

  it('refuse shapes that do not fit', () => {
    const zeros = (...shape) => tensor('float32', [0], []).broadcastTo(shape);
    for (const [call, message] of [
      [() => inv(zeros(2, 3)), /x must be square.*\[2, 3\]/],
      [() => det(zeros(2)), /x must be square.*\[2\]/],
      [() => solve(zeros(2, 2), zeros(3)), /b must be \[2\] or .* \[2, 2\], but is \[3\]/],
      [() => solve(zeros(2, 2), zeros()), /b must be .* but is \[\]/],
      [() => solve(zeros(3, 2, 2), zeros(4, 2, 1)), /\[3\] and \[4\] do not broadcast/],
      [() => inv(zeros(50_000, 50_000)), /fewer than 2\^31 elements.*\[50000, 50000\]/],
    ])
      assert.throws(call, { name: 'RangeError', message });
  });
});
