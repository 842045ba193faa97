'use strict';

const assert = require('node:assert/strict');
const cuda = require('cudajs');
const ops = require('cudajs/ops');
const { hasLibrary, itIf } = require('../../../support');
const { askNumPy, itWithNumPy } = require('../../../support/numpy');
const { read, resultsOf, sample, upload } = require('../support');

const FLOATS = ['float32', 'float64'];
/** A float16 result is a float32 one that was rounded once. */
const TOLERANCES = { float16: 2 ** -11, float32: 1e-4, float64: 1e-11 };

const itWith = (name) => itIf(hasLibrary(name), `${name} on a GPU`);
/** A test that needs NumPy too. */
const comparedWith = (name) => (hasLibrary(name) ? itWithNumPy : itWith(name));

const random = (dtype, shape, seed = 1) => upload(sample(dtype, shape, { seed }));

/** Matrices whose element at each row and column comes from a function, which also gets random ones. */
function matricesOf(dtype, shape, elementAt) {
  const [rows, columns] = shape.slice(-2);
  const { values } = sample('float64', shape, { low: -1, high: 1 });
  const made = values.map((_, i) => {
    const start = i - (i % (rows * columns));
    const at = (row, column) => values[start + row * columns + column];
    return elementAt(Math.floor((i - start) / columns), i % columns, at, rows);
  });
  return upload({ dtype, shape, values: made });
}

/** These are well conditioned, and need their rows exchanged. */
const regular = (dtype, shape) =>
  matricesOf(dtype, shape, (i, j, at, n) => at(i, j) / Math.sqrt(n) + ((i + 1) % n === j ? 2 : 0));
const definite = (dtype, shape) =>
  matricesOf(
    dtype,
    shape,
    (i, j, at, n) => (at(i, j) + at(j, i)) / Math.sqrt(n) + (i === j ? 4 : 0),
  );

/** The same values, reversed in memory along the last axis, and with a gap after each. */
function strided(x) {
  const shape = x.shape.with(-1, 2 * x.shape.at(-1) + 1);
  const ranges = x.shape.map(() => null).with(-1, [-2, null, -2]);
  return ops.copy(x, { out: random(x.dtype, shape).slice(...ranges) });
}

/** Each value may be off by its type's tolerance, measured against the largest. */
function assertNear(result, expected, message) {
  const [own, other] = [read(result), read(expected)];
  assert.deepEqual(own.shape, other.shape, message);
  const largest = other.values.reduce(
    (most, x) => (Number.isFinite(x) ? Math.max(most, Math.abs(x)) : most),
    0,
  );
  const limit = (TOLERANCES[own.dtype] ?? 0) * largest;
  const at = own.values.findIndex(
    (value, i) =>
      !Object.is(value, other.values[i]) && !(Math.abs(value - other.values[i]) <= limit),
  );
  assert.ok(at < 0, `${message} gave ${own.values[at]}, not ${other.values[at]}, at ${at}`);
}

/**
 * Each case is `[expression, fn, ...inputs]`. NumPy gets the inputs in float64. The results have to be
 * packed, and the inputs unchanged.
 */
function assertAsNumPy(cases) {
  const answers = askNumPy(
    cases.map(([expression, , ...inputs]) => ({
      expression,
      inputs: inputs.map((x) => upload({ ...read(x), dtype: 'float64' })),
    })),
  );
  const problems = cases.flatMap(([expression, fn, ...inputs], i) => {
    const name = `${expression} of ${inputs.map((x) => `${x.dtype} [${x.shape}]`).join(' and ')}`;
    try {
      cuda.scope(() => {
        const before = inputs.map(read);
        const results = resultsOf(fn(...inputs));
        assert.equal(results.length, answers[i].length);
        results.forEach((result, j) => assertNear(result, answers[i][j], `Result ${j}`));
        assert.ok(
          results.every(({ isContiguous }) => isContiguous),
          'A result is strided',
        );
        assert.deepEqual(inputs.map(read), before, 'An input has changed');
      });
      return [];
    } catch (error) {
      return [`${name}: ${error.message}`];
    }
  });
  assert.deepEqual(problems, []);
}

/** An option's value as Python writes it. */
const python = (value) =>
  Array.isArray(value)
    ? `(${value.map((each) => `${each},`).join('')})`
    : ({ true: 'True', false: 'False', Infinity: 'np.inf', '-Infinity': '-np.inf' }[value] ??
      JSON.stringify(value));
const keywords = (options) =>
  Object.entries(options)
    .map(([name, value]) => `, ${name.toLowerCase()}=${python(value)}`)
    .join('');

module.exports = {
  FLOATS,
  assertAsNumPy,
  assertNear,
  comparedWith,
  definite,
  itWith,
  keywords,
  matricesOf,
  random,
  regular,
  strided,
};
