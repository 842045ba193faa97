'use strict';

// A case is an operator on some inputs: its call, its meaning in plain JavaScript, and its meaning in
// PyTorch, where the inputs are a, b, c and so on.

const assert = require('node:assert/strict');
const cuda = require('cudajs');
const { hasPythonModule, itIf } = require('../../../support');
const r = require('../reference');
const { askPyTorch, assertResults, resultsOf, sample, upload } = require('../support');

const FLOATS = ['float64', 'float32', 'float16', 'bfloat16'];
// Each type compiles kernels of its own, which the emulator does slowly. These cover every kernel.
const IN_EVERY_TYPE =
  /^(gelu|cast|argmax|cumsum|sort|softmax|crossEntropy, backward|maxPool over 2, backward)$/;
const triesAll = !cuda.isEmulated() || 'CUDAJS_TEST_ALL_TYPES' in process.env;

function typesFor(name) {
  if (triesAll) return FLOATS;
  return IN_EVERY_TYPE.test(name) ? ['float64', FLOATS[2 + (name.length % 2)]] : ['float64'];
}

/** Returns the cases that `defineAll` defines, by name. */
function collectCases(defineAll) {
  const cases = {};

  /** An input is a shape of floats, or an object that also has a type or a range. */
  function define(name, inputs, run, reference, torch) {
    const inputsFor = (dtype) =>
      inputs.map((input, i) =>
        sample(input.dtype ?? dtype, input.shape ?? input, { ...input, seed: i + 1 }),
      );
    assert.equal(cases[name], undefined, name);
    cases[name] = { inputsFor, run, reference, torch };
  }

  /** Adds the case of its gradient with respect to the first `count` inputs, too. */
  function defineLayer(name, inputs, outShape, { run, reference, torch, backward, count = 1 }) {
    define(name, inputs, run, reference, torch);
    const letters = [...'abcdef'];
    define(
      `${name}, backward`,
      [...inputs, outShape],
      (...given) => backward(given.at(-1), ...given.slice(0, -1)),
      (...given) =>
        r
          .upTo(count)
          .map((n) => r.gradient((x) => reference(...given.with(n, x)), given.at(-1), given[n])),
      `torch.autograd.grad(${torch}, [${letters.slice(0, count)}], ${letters[inputs.length]})`,
    );
  }

  defineAll({ define, defineLayer });
  return cases;
}

function describeCases(subject, defineAll) {
  const cases = collectCases(defineAll);
  const assertCase = (name, inputs, expected) =>
    assertResults(
      cases[name].run(...inputs.map(upload)),
      expected,
      `${name} of ${inputs[0].dtype}`,
    );

  describe(`${subject} agrees`, () => {
    for (const [name, { inputsFor, reference }] of Object.entries(cases)) {
      it(`with plain JavaScript: ${name}`, () => {
        for (const inputs of typesFor(name).map(inputsFor))
          assertCase(name, inputs, resultsOf(reference(...inputs)));
      });
    }

    itIf(hasPythonModule('torch'), 'PyTorch')('with PyTorch, each of them', () => {
      for (const { name, inputs, answer } of askPyTorch(cases, 'float64'))
        assertCase(name, inputs, answer);
    });
  });
}

const POSITIVE = { shape: [3, 5], low: 0.25 };
const ints = (shape, low, high, dtype = 'int32') => ({ shape, low, high, dtype });
const largest = (values) => Math.max(...values);

module.exports = { POSITIVE, describeCases, ints, largest };
