'use strict';

const assert = require('node:assert/strict');
const cuda = require('cudajs');
const ops = require('cudajs/ops');
const { askNumPy, itWithNumPy } = require('../../../support/numpy');
const { resultsOf, sample, upload } = require('../support');

const TOLERANCES = { float16: 2e-3, float32: 2e-6, float64: 1e-13 };

const random = (dtype, shape, low = -3, high = 3, seed = 1) =>
  upload(sample(dtype, shape, { low, high, seed }));

/** Each element is judged alone, and a zero by its sign too. `floor` is the least scale of an error. */
function assertSame(actual, expected, message, floor = 0) {
  assert.deepEqual([actual.dtype, actual.shape], [expected.dtype, expected.shape], message);
  const [values, wanted] = [actual.toArray(), expected.toArray()];
  const isNear = (value, want) =>
    Number.isFinite(want) &&
    (want !== 0 || floor > 0) &&
    Math.abs(value - want) <= TOLERANCES[actual.dtype] * Math.max(Math.abs(want), floor);
  const at = values.findIndex(
    (value, i) => !Object.is(value, wanted[i]) && !isNear(value, wanted[i]),
  );
  assert.ok(at < 0, `${message} gave ${values[at]}, not ${wanted[at]}, at ${at}`);
}

/** The same elements, with every stride negative. */
const backwards = (x) =>
  ops.flip(ops.tensor(x.toArray().reverse(), { type: x.dtype, shape: x.shape }));

/** The other ways to make a call. Each compiles kernels of its own, which the emulator is slow to do. */
const WAYS = {
  strided: (call, inputs) => call(...inputs.map(backwards)),
  fused: (call, inputs) => ops.fuse(call)(...inputs),
  captured(call, inputs) {
    const stream = new cuda.CUDAStream();
    let result;
    stream.capture(() => void (result = call(...inputs))).launch(stream);
    return result;
  },
};

/**
 * Makes a test for each function, from its list of `[expression, call, ...inputs]`. In NumPy's
 * expression the inputs are a, b and so on.
 */
function compareWithNumPy(cases, ways = cuda.isEmulated() ? [] : Object.keys(WAYS)) {
  for (const [name, makeList] of Object.entries(cases)) {
    itWithNumPy(`${name} agrees with NumPy`, () => {
      const list = makeList();
      const answers = askNumPy(list.map(([expression, , ...inputs]) => ({ expression, inputs })));
      list.forEach(([expression, call, ...inputs], i) => {
        const fresh = () =>
          inputs.map((x) => ops.tensor(x.toArray(), { type: x.dtype, shape: x.shape }));
        for (const way of ['plain', ...ways]) {
          const results = resultsOf(way === 'plain' ? call(...fresh()) : WAYS[way](call, fresh()));
          assert.equal(results.length, answers[i].length, expression);
          results.forEach((result, n) =>
            assertSame(result, answers[i][n], `${expression}, ${way},`, 10),
          );
        }
      });
    });
  }
}

module.exports = { assertSame, compareWithNumPy, random };
