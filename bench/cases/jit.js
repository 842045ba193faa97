'use strict';

// Kernels and nests that are written in JavaScript.

const assert = require('node:assert/strict');
const fs = require('node:fs');
const {
  CUDAStream,
  Float32Buffer,
  Uint32Buffer,
  Uint8Buffer,
  compile,
  devices,
} = require('cudajs');
const { kernel, nest } = require('cudajs/jit');
const algorithms = require('../algorithms');
const { assertClose, atLeast, queuing, race, randomBytes, randomFloats } = require('../measure');
const { BY, LAUNCHES, LENGTH, prepareLaunches } = require('../launches');

/** @import { Row } from '../measure' */

const SIDE = 4096;
const LARGE_SIDE = 16384;
const BODIES = 2 ** 17;
const REPEATS = 5;

/** Each algorithm's launch and arrays, of which the last is the result. */
function* workloads() {
  const [a, b] = [0, 1].map(() => new Float32Buffer(randomFloats(4 * SIDE ** 2)));
  const [out, n] = [new Float32Buffer(a.length), a.length];
  const strided = { grid: 8 * devices[0].getProperties().multiProcessorCount, block: 256 };
  const bytes = new Uint8Buffer(randomBytes(n));
  const square = out.subarray(0, SIDE ** 2);
  yield { name: 'add', config: { grid: n / 256, block: 256 }, arrays: [a, b, out], n };
  yield { name: 'reduce', config: strided, arrays: [a, out.subarray(0, strided.grid)], n };
  yield { name: 'histogram', config: strided, arrays: [bytes, new Uint32Buffer(256)], n };
  yield {
    name: 'stencil',
    config: { grid: [SIDE / 32, SIDE / 8], block: [32, 8] },
    arrays: [a, square],
  };
  yield {
    name: 'multiply',
    config: { grid: [SIDE / 32, SIDE / 32], block: [32, 32] },
    arrays: [a, b, square],
  };
  const pulled = [a.subarray(0, 4 * BODIES), out.subarray(0, 3 * BODIES)];
  yield {
    name: 'attract',
    config: { grid: BODIES / 256, block: 256 },
    arrays: pulled,
    n: 4 * BODIES,
  };
}

/** @returns {AsyncGenerator<Row>} */
async function* kernels() {
  const inC = compile(fs.readFileSync(`${__dirname}/../algorithms.cu`, 'utf8'), {
    defines: { SIDE },
  });
  const stream = new CUDAStream();
  for (const { name, config: shape, arrays, n } of workloads()) {
    const [config, result] = [{ ...shape, stream }, arrays[arrays.length - 1]];
    const launchC = () => inC.kernel(name).launch(config, ...arrays, ...(n ? [n] : []));
    const before = () => result.fill(0);
    before();
    queuing(stream, REPEATS, launchC)();
    const expected = result.toArray();
    const expect = { before, check: () => assertClose(result.toArray(), expected) };

    for (const boundsCheck of [false, true]) {
      const own = kernel(algorithms[name], { boundsCheck, constants: { SIDE } });
      const contenders = {
        cudajs: { ...expect, run: queuing(stream, REPEATS, () => own.launch(config, ...arrays)) },
        C: { ...expect, run: queuing(stream, REPEATS, launchC) },
      };
      yield {
        name: `JavaScript kernel \`${name}\`, ${boundsCheck ? 'with' : 'without'} bounds checks`,
        samples: await race(contenders, { operations: REPEATS, rounds: 9 }),
        targets: [atLeast(boundsCheck ? 0.85 : 0.95, 'C')],
      };
    }
  }
}

/** @returns {AsyncGenerator<Row>} */
async function* kernelCalls() {
  const { y, x, stream, inC, checked } = prepareLaunches();
  const add = kernel((gpu, y, x, by) => void (y[gpu.index] += by * x[gpu.index]));
  const config = { threads: LENGTH, stream };
  yield {
    name: 'Call a JavaScript kernel',
    samples: await race(
      {
        cudajs: checked(
          LAUNCHES,
          queuing(stream, LAUNCHES, () => add.launch(config, y, x, BY)),
        ),
        C: checked(LAUNCHES, () => inC(LAUNCHES, LAUNCHES)),
      },
      { operations: LAUNCHES, rounds: 41, warmUps: 20 },
    ),
    targets: [atLeast(1 / 1.15, 'C')],
  };
}

/** @returns {AsyncGenerator<Row>} */
async function* nests() {
  const N = SIDE;
  const [stream, cube, options] = [new CUDAStream(), { i: N, j: N, k: N }, { constants: { N } }];
  const [a, b, out] = [0, 1, 2].map(() => new Float32Buffer(randomFloats(N * N)));
  const cases = [
    {
      name: 'Min-plus product',
      start: Infinity,
      plain: nest(
        cube,
        ({ i, j, k }, A, B, C) =>
          void (C[i * N + j] = Math.min(C[i * N + j], A[i * N + k] + B[k * N + j])),
        options,
      ),
      targets: [atLeast(4, 'unscheduled'), atLeast(1, 'PyTorch')],
    },
    {
      name: 'Pairwise squared distances',
      start: 0,
      plain: nest(
        cube,
        ({ i, j, k }, A, B, C) => void (C[i * N + j] += (A[i * N + k] - B[j * N + k]) ** 2),
        options,
      ),
      targets: [atLeast(4, 'unscheduled'), atLeast(1, 'PyTorch')],
    },
    {
      name: 'Matrix product',
      start: 0,
      plain: nest(
        cube,
        ({ i, j, k }, A, B, C) => void (C[i * N + j] += A[i * N + k] * B[k * N + j]),
        options,
      ),
      targets: [atLeast(0.7, 'PyTorch')],
    },
  ];
  for (const { name, start, plain, targets } of cases) {
    const tuned = await plain.tune(a, b, out);
    const before = () => out.fill(start);
    plain(a, b, before());
    const expected = out.toArray();
    /** @param {typeof plain} one */
    const contender = (one) => ({
      before,
      run: queuing(stream, 1, () => one.launch({ stream }, a, b, out)),
      check: () => assertClose(out.toArray(), expected),
    });
    yield {
      name: `${name}, ${N}, tuned`,
      samples: await race(
        { cudajs: contender(tuned), unscheduled: contender(plain) },
        { rounds: 5 },
      ),
      targets,
    };
  }
}

/** @returns {AsyncGenerator<Row>} */
async function* stencils() {
  const N = LARGE_SIDE;
  const values = randomFloats(N * N);
  const [stream, a, out] = [new CUDAStream(), new Float32Buffer(values), new Float32Buffer(N * N)];
  const tuned = await nest(
    { y: N - 2, x: N - 2 },
    ({ y, x }, a, out) => {
      const at = (y + 1) * N + x + 1;
      out[at] = 0.25 * (a[at - 1] + a[at + 1] + a[at - N] + a[at + N]);
    },
    { constants: { N } },
  ).tune(a, out);
  const at = N * N - N - 2;
  const mean = (values[at - 1] + values[at + 1] + values[at - N] + values[at + N]) / 4;
  yield {
    name: `Five-point stencil, ${N}, tuned`,
    bytes: 2 * a.byteLength,
    samples: await race(
      {
        cudajs: {
          run: queuing(stream, REPEATS, () => tuned.launch({ stream }, a, out)),
          check: () => assertClose([out[at]], [mean]),
        },
        copy: {
          run: queuing(stream, REPEATS, () => stream.copy(out, a)),
          check: () => assert.equal(out[at], values[at]),
        },
      },
      { operations: REPEATS },
    ),
    targets: [atLeast(0.8, 'copy')],
  };
}

module.exports = { kernels, kernelCalls, nests, stencils };
