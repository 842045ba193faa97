'use strict';

// Products and convolutions go to a library, or else to kernels of ours. Plans are cached, so a test
// file takes just one way, and chooses it before its first call.

const cuda = require('cudajs');
const { LazyKernel } = require('../../../lib/internal');
const { hasLibrary, itIf } = require('../../support');

/** The settings under which neither library is found. */
const NO_LIBRARIES = { CUDAJS_CUBLASLT: __dirname, CUDAJS_CUDNN: __dirname };

/** Even small products go to cuBLASLt if it seems that nothing can be compiled. */
function byLibraries() {
  before(() => void (LazyKernel.canCompile = () => false));
  const test = itIf(hasLibrary('cuBLASLt') && hasLibrary('cuDNN'), 'cuBLASLt and cuDNN');
  return { test, hasLibraries: true };
}

function byOurKernels() {
  before(() => void Object.assign(process.env, NO_LIBRARIES));
  return { test: it, hasLibraries: false };
}

/** Only the first there, for choices such as types, whose kernels the emulator compiles slowly. */
const fewOnEmulator = (...choices) =>
  cuda.isEmulated() && !('CUDAJS_TEST_ALL_TYPES' in process.env) ? choices.slice(0, 1) : choices;

module.exports = { NO_LIBRARIES, byLibraries, byOurKernels, fewOnEmulator };
