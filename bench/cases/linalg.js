'use strict';

// Fourier transforms and linear systems. linalg.py times the same in PyTorch and CuPy.

const { scope } = require('cudajs');
const ops = require('cudajs/ops');
const { askPeers, compare } = require('../jobs/compare');
const { pattern } = require('../jobs/inputs');
const { atLeast } = require('../measure');

/** @import { Row } from '../measure' */

const { fft } = ops;
const TARGET = atLeast(1, 'PyTorch', 'CuPy');

/**
 * Matrices that are well conditioned, so that results can be compared, and whose rows need exchanging.
 * @type {(shape: number[], type: 'float32' | 'float64') => ops.Tensor}
 */
const regular = (shape, type) =>
  scope(() => {
    const n = shape[shape.length - 1];
    const cycle = ops.roll(ops.eye(n, { type }), 1, { axis: 1 });
    return ops.add(pattern(shape, 21, type, n ** -0.5), ops.multiply(cycle, 2));
  });

/** @returns {AsyncGenerator<Row>} */
async function* linalg() {
  const peers = askPeers('linalg.py', 'linalg');
  /** @type {[name: string, transform: (x: ops.Tensor) => ops.Tensor, shape: number[]][]} */
  const transforms = [
    ['`fft` of 1024', fft.fft, [1024, 2]],
    ['`fft` of 2^24', fft.fft, [2 ** 24, 2]],
    ['`fft` of 16384 rows of 1000', fft.fft, [16384, 1000, 2]],
    ['`rfftn` of 4096²', fft.rfftn, [4096, 4096]],
    ['`irfft` of 4096 rows of 4096', fft.irfft, [4096, 4096]],
  ];
  for (const [name, transform, shape] of transforms) {
    const values = pattern(shape, 20);
    // Libraries differ on what is no spectrum of real values.
    const x = transform === fft.irfft ? fft.rfft(values) : values;
    yield* compare(peers, name, () => transform(x), { target: TARGET });
  }

  /** @type {[name: string, shape: number[], columns: number, type: 'float32' | 'float64'][]} */
  const systems = [
    ['`solve` of 256², one column', [256, 256], 1, 'float32'],
    ['`solve` of 4096², 64 columns', [4096, 4096], 64, 'float32'],
    ['`solve` of 2048² in float64, one column', [2048, 2048], 1, 'float64'],
    ['`solve` of 16384 systems of 16²', [16384, 16, 16], 1, 'float32'],
  ];
  for (const [name, shape, columns, type] of systems) {
    const [a, b] = [regular(shape, type), pattern(shape.with(-1, columns), 22, type)];
    yield* compare(peers, name, () => ops.linalg.solve(a, b), { target: TARGET, repeats: 3 });
  }
}

module.exports = { linalg };
