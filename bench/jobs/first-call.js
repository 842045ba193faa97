'use strict';

// Prints the seconds that the encoder's first call takes. Making the weights has compiled kernels
// too, but none that the encoder uses.

const { CUDADevice } = require('cudajs');
const { fuse } = require('cudajs/ops');
const { pattern } = require('./inputs');
const { makeEncoder } = require('./transformers');

const [x, encoder] = [pattern([1, 128, 384], 1, 'float16'), makeEncoder()];
CUDADevice.current.synchronize();
const start = performance.now();
(process.argv[2] === 'fused' ? fuse(encoder) : encoder)(x).toArray();
console.log(String((performance.now() - start) / 1000));
