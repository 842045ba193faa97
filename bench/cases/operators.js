'use strict';

// The operators, on float32. peers.py times the same in PyTorch.

const assert = require('node:assert/strict');
const { CUDAStream, Float32Buffer } = require('cudajs');
const ops = require('cudajs/ops');
const { LAUNCHES, LENGTH } = require('../launches');
const { assertClose, atLeast, queuing, race, randomFloats } = require('../measure');

/** @import { Row } from '../measure' */

const [ROWS, COLUMNS] = [16384, 4096];
/** As in peers.py. */
const REPEATS = 10;
/** Enough for V8 to have compiled the planning. */
const WARM_UPS = 50;

/** @param {ArrayLike<number>} values */
const total = (values) => Float64Array.from(values).reduce((x, y) => x + y);

/** @returns {AsyncGenerator<Row>} */
async function* operators() {
  const [first, second] = [0, 1].map(() => randomFloats(ROWS * COLUMNS));
  const [a, b] = [first, second].map(
    (values) => new ops.Tensor(new Float32Buffer(values), [ROWS, COLUMNS]),
  );
  const options = { stream: new CUDAStream() };
  const [flat, top] = [a.reshape([-1]), b.slice(0)];
  const [x, y, row] = [first[first.length - 1], second[first.length - 1], first.subarray(-COLUMNS)];
  const column = Array.from({ length: ROWS }, (_, i) => first[(i + 1) * COLUMNS - 1]);
  const belowX =
    0.5 +
    total(Array.from({ length: 1000 }, (_, i) => Math.exp(-(((i + 0.5) * x) ** 2) / 2e6))) *
      (x / 1000 / Math.sqrt(2 * Math.PI));

  /** @type {[name: string, run: () => ops.Tensor, last: number, speedup?: number][]} */
  const cases = [
    ['add', () => ops.add(a, b, options), x + y],
    ['add, broadcast', () => ops.add(a, top, options), x + second[COLUMNS - 1]],
    ['gelu', () => ops.gelu(a, options), x * belowX],
    ['sum', () => ops.sum(a, options), total(first), 1],
    ['sum of rows', () => ops.sum(a, { ...options, axis: 1 }), total(row), 1],
    ['sum of columns', () => ops.sum(a, { ...options, axis: 0 }), total(column), 1],
    ['softmax', () => ops.softmax(a, options), Math.exp(x) / total(row.map(Math.exp))],
    ['cumsum', () => ops.cumsum(a, options), total(first), 1],
    [
      'argsort',
      () => ops.argsort(flat, options),
      first.lastIndexOf(first.reduce((p, q) => Math.max(p, q))),
      0.8,
    ],
  ];
  for (const [name, run, last, speedup = 0.95] of cases) {
    let result = run();
    const cudajs = {
      run: queuing(options.stream, REPEATS, () => (result.dispose(), (result = run()))),
      check: () => assertClose([Number(result.array.at(-1))], [last]),
    };
    yield {
      name: `Operator: ${name}`,
      samples: await race({ cudajs }, { operations: REPEATS, warmUps: WARM_UPS }),
      targets: [atLeast(speedup, 'PyTorch')],
    };
  }

  const small = flat.slice([0, LENGTH]);
  let sum = ops.copy(small);
  const addOne = () => {
    sum.dispose();
    sum = ops.add(small, small, options);
  };
  const cudajs = {
    run: queuing(options.stream, LAUNCHES, addOne),
    check: () => assert.equal(sum.array[0], 2 * first[0]),
  };
  yield {
    name: 'Operator: a small add',
    samples: await race({ cudajs }, { operations: LAUNCHES, warmUps: 10 }),
    targets: [atLeast(1 / 0.7, 'PyTorch')],
  };
}

module.exports = { operators };
