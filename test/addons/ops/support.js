'use strict';

const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const cuda = require('cudajs');
const { Tensor } = require('cudajs/ops');
const { noise } = require('../../support');
const { sizeOf } = require('./reference');

const CLASSES = Object.fromEntries(
  Object.values(cuda)
    .filter((Class) => Class.prototype instanceof cuda.CUDAArray)
    .map((Class) => [Class.name.replace('Buffer', '').toLowerCase(), Class]),
);
const TOLERANCES = { float16: 4e-3, bfloat16: 3e-2, float32: 2e-5, float64: 1e-7 };

function tensor(dtype, values, shape = [values.length]) {
  return new Tensor(
    new CLASSES[dtype](dtype.endsWith('int64') ? values.map(BigInt) : values),
    shape,
  );
}

/** Seeded values from `low` up to `high`, as the type holds them. */
function sample(dtype, shape, { low = -3, high = 3, seed = 1, distinct = false } = {}) {
  const words = new Uint32Array(noise(4 * sizeOf(shape), seed).buffer);
  const sorted = words.toSorted();
  // Distinct ones leave no tie, at which a maximum has no one gradient.
  const values = Array.from(words, (word) =>
    distinct ? low + sorted.indexOf(word) / 8 : low + ((high - low) * word) / 2 ** 32,
  );
  return read(tensor(dtype, dtype.includes('float') ? values : values.map(Math.floor), shape));
}

const read = (x) => ({
  dtype: x.dtype,
  shape: [...x.shape],
  values: Array.from(x.toArray(), Number),
});

const upload = ({ dtype, values, shape }) => tensor(dtype, values, shape);

/** Floats may differ by their type's tolerance, measured against the largest. */
function assertMatches(result, expected, message = '') {
  const { dtype, shape, values } = read(result);
  assert.deepEqual(shape, expected.shape, message);
  const scale = expected.values
    .filter(Number.isFinite)
    .reduce((most, value) => Math.max(most, Math.abs(value)), 0);
  const limit = (TOLERANCES[dtype] ?? 0) * scale;
  const at = values.findIndex(
    (value, i) =>
      !Object.is(value, expected.values[i]) && !(Math.abs(value - expected.values[i]) <= limit),
  );
  assert.ok(at < 0, `${message} gave ${values[at]}, not ${expected.values[at]}, at ${at}`);
}

/** An operator's tensors, whether it gives one or several. */
const resultsOf = (given) => (given.shape ? [given] : Object.values(given));

/** Checks every tensor that an operator gave. */
function assertResults(given, expected, message) {
  const results = resultsOf(given);
  assert.equal(results.length, expected.length, message);
  expected.forEach((each, i) => assertMatches(results[i], each, `${message}, result ${i},`));
}

/** What PyTorch makes of each case, in float64, from inputs that the type holds exactly. */
function askPyTorch(cases, dtype) {
  const questions = Object.entries(cases).map(([name, { inputsFor, torch }]) => ({
    name,
    inputs: inputsFor(dtype),
    expression: torch,
  }));
  const options = { input: JSON.stringify(questions), maxBuffer: 2 ** 28 };
  const answers = JSON.parse(execFileSync('python3', [`${__dirname}/torch_answers.py`], options));
  return questions.map((question, i) => ({ ...question, answer: answers[i] }));
}

module.exports = {
  CLASSES,
  askPyTorch,
  assertMatches,
  assertResults,
  read,
  resultsOf,
  sample,
  tensor,
  upload,
};
