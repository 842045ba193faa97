'use strict';

const { hasLibrary, hasPythonModule, itIf } = require('../../../support');
const { askPyTorch, assertResults, upload } = require('../support');
const { cases } = require('./library-cases');

const hasAll = hasLibrary('cuBLASLt') && hasLibrary('cuDNN') && hasPythonModule('torch');

describe('matrix products and convolutions', () => {
  for (const dtype of ['float64', 'float32', 'float16', 'bfloat16']) {
    itIf(hasAll, 'cuBLASLt, cuDNN and PyTorch')(`agree with PyTorch in ${dtype}`, () => {
      for (const { name, inputs, answer } of askPyTorch(cases, dtype))
        assertResults(cases[name].run(...inputs.map(upload)), answer, name);
    });
  }
});
