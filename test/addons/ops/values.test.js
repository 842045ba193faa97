'use strict';

const cuda = require('cudajs');
const { hasPythonModule, itIf } = require('../../support');
const { cases, resultsOf } = require('./cases');
const { askPyTorch, assertMatches, upload } = require('./support');

const FLOATS = ['float64', 'float32', 'float16', 'bfloat16'];
// Each type compiles kernels of its own, which the emulator does slowly. These cover every kernel.
const IN_EVERY_TYPE =
  /^(gelu|cast|argmax|cumsum|sort|softmax|crossEntropy, backward|maxPool over 2, backward)$/;
const triesAll = !cuda.isEmulated() || 'CUDAJS_TEST_ALL_TYPES' in process.env;

function assertCase(name, inputs, expected) {
  const results = resultsOf(cases[name].run(...inputs.map(upload)));
  expected.forEach((each, i) => assertMatches(results[i], each, `${name} of ${inputs[0].dtype}`));
}

describe('an operator agrees', () => {
  for (const [name, { inputsFor, reference }] of Object.entries(cases)) {
    it(`with plain JavaScript: ${name}`, () => {
      const types = triesAll
        ? FLOATS
        : IN_EVERY_TYPE.test(name)
          ? ['float64', FLOATS[2 + (name.length % 2)]]
          : ['float64'];
      for (const inputs of types.map(inputsFor))
        assertCase(name, inputs, resultsOf(reference(...inputs)));
    });
  }

  itIf(hasPythonModule('torch'), 'PyTorch')('with PyTorch, each of them', () => {
    for (const { name, inputs, answer } of askPyTorch(cases, 'float64'))
      assertCase(name, inputs, answer);
  });
});
