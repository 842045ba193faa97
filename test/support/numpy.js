'use strict';

// NumPy as the reference. Values travel as bytes, so NaN, -0 and 64-bit integers arrive as they are.

const { execFileSync } = require('node:child_process');
const cuda = require('cudajs');
const { Tensor, copy } = require('cudajs/ops');
const { itIf, pythonRuns } = require('.');

const itWithNumPy = itIf(pythonRuns('import numpy; numpy.unstack'), 'NumPy 2.1');

const classOf = (dtype) =>
  Object.values(cuda).find(({ name }) => name?.toLowerCase() === `${dtype}buffer`);

function encode(tensor) {
  const { array } = tensor.isContiguous ? tensor : copy(tensor);
  const bytes = new cuda.Uint8Buffer(array.buffer, array.byteOffset, array.byteLength).toArray();
  return { dtype: tensor.dtype, shape: tensor.shape, bytes: Buffer.from(bytes).toString('base64') };
}

function decode({ dtype, shape, bytes }) {
  const { buffer } = new cuda.Uint8Buffer(Buffer.from(bytes, 'base64'));
  return new Tensor(new (classOf(dtype))(buffer), shape);
}

/**
 * Takes a list of `{ expression, inputs }`, in which the tensors are called a, b, c and so on, and
 * gives a list of tensors for each. A bool becomes a uint8, and a complex number a last axis of 2.
 */
function askNumPy(questions) {
  const input = JSON.stringify(
    questions.map(({ expression, inputs = [] }) => ({ expression, inputs: inputs.map(encode) })),
  );
  const script = `${__dirname}/numpy_answers.py`;
  const answers = JSON.parse(execFileSync('python3', [script], { input, maxBuffer: 2 ** 29 }));
  return answers.map((answer) => answer.map(decode));
}

module.exports = { askNumPy, itWithNumPy };
