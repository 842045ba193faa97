'use strict';

// How the calls of cuSOLVER and cuFFT go with streams, graphs, fuse and resets.

const assert = require('node:assert/strict');
const cuda = require('cudajs');
const ops = require('cudajs/ops');
const { neighboursOf } = require('../../../../lib/native/optional-libraries');
const { read: readPage } = require('../../../docs/pages');
const support = require('../../../support');
const { resultsOf } = require('../support');
const { assertNear, definite, random } = require('./support');

const { hasLibrary, inChild, itIf, itOnEmulator, itOnGpu } = support;
const { fft, linalg } = ops;
const itWithBoth = itIf(
  hasLibrary('cuSOLVER') && hasLibrary('cuFFT'),
  'cuSOLVER and cuFFT on a GPU',
);

const QUEUED = {
  solve: (x, options) => linalg.solve(x, x.slice(...x.shape.slice(1).map(() => 0)), options),
  inv: linalg.inv,
  slogdet: linalg.slogdet,
  cholesky: linalg.cholesky,
  qr: linalg.qr,
  rfftn: fft.rfftn,
  irfft: (x, options) => fft.irfft(fft.rfft(x, options), { ...options, n: 2 * x.shape.at(-1) }),
};
const BLOCKING = { eigvalsh: linalg.eigvalsh, svdvals: linalg.svdvals };
const SHAPES = [
  [6, 6],
  [1031, 1031],
  [5, 6, 6],
  [2, 70, 70],
];

function assertAllNear(given, expected, message) {
  resultsOf(given).forEach((result, i) => assertNear(result, resultsOf(expected)[i], message));
}

describe('cuSOLVER and cuFFT', () => {
  const file = support.useFolder();

  for (const [name, fn] of Object.entries(QUEUED)) {
    itWithBoth(`only queue ${name}, which can be captured`, () => {
      for (const shape of SHAPES) {
        const [x, stream] = [definite('float32', shape), new cuda.CUDAStream()];
        if (name.includes('fft')) {
          assert.throws(() => stream.capture(() => void fn(x)), /same call once before/);
          fn(x);
        }
        let captured;
        const graph = stream.capture(() => void (captured = fn(x)));
        for (let round = 0; round < 2; round++) {
          ops.multiply(x, 2, { out: x, stream });
          graph.launch(stream);
          assertAllNear(captured, fn(x, { stream }), `[${shape}]`);
        }
        support.hold(stream);
        const later = fn(x, { stream });
        support.assertHeld(stream);
        assertAllNear(later, captured, `[${shape}]`);
        for (const each of [graph, stream]) each.dispose();
      }
    });
  }

  itWithBoth('refuse to capture what blocks, and leave the capture sound', () => {
    const [x, stream] = [definite('float32', [6, 6]), new cuda.CUDAStream()];
    for (const fn of Object.values(BLOCKING)) {
      let doubled;
      const graph = stream.capture(() => {
        for (const each of [fn, ops.fuse((a) => fn(a))])
          assert.throws(
            () => each(x),
            /^TypeError: .* waits for the GPU, cannot be called inside capture/,
          );
        doubled = ops.add(x, x);
      });
      graph.launch(stream);
      assertNear(fn(doubled, { stream }), ops.multiply(fn(x), 2), 'The result');
    }
  });

  itWithBoth('run inside fuse, again and again', () => {
    for (const [name, fn] of Object.entries({ ...QUEUED, ...BLOCKING })) {
      for (const shape of [
        [40, 40],
        [5, 6, 6],
      ]) {
        const whole = (a) => resultsOf(fn(ops.multiply(a, 3))).map((each) => ops.add(each, 1));
        const [x, fused] = [definite('float64', shape), ops.fuse(whole)];
        for (let round = 0; round < 4; round++) {
          ops.multiply(x, 2, { out: x });
          cuda.scope(() => assertAllNear(fused(x), whole(x), `${name} of [${shape}]`));
        }
      }
    }
  });

  itWithBoth('report a failure from a graph and from fuse, each time that there is one', () => {
    const [x, stream] = [definite('float32', [6, 6]), new cuda.CUDAStream()];
    const [out, fused] = [ops.copy(x), ops.fuse((a) => linalg.inv(a))];
    const graph = stream.capture(() => void linalg.inv(x, { out }));
    for (const isSingular of [false, true, false, true]) {
      ops.multiply(definite('float32', [6, 6]), Number(!isSingular), { out: x });
      x.toArray();
      graph.launch(stream);
      for (const result of [out, fused(x)]) {
        if (isSingular) assert.throws(() => result.toArray(), /The matrix is singular/);
        else assertNear(result, linalg.inv(x), 'The inverse');
      }
    }
  });

  itWithBoth('keep the work of several streams apart', () => {
    const streams = [1, 2, 3].map(() => new cuda.CUDAStream());
    for (const fn of [linalg.inv, linalg.cholesky, linalg.qr, fft.rfftn]) {
      const inputs = streams.map((_, i) => ops.multiply(definite('float32', [521, 521]), i + 1));
      const expected = inputs.map((x) => fn(x));
      cuda.CUDADevice.current.synchronize();
      const rounds = [1, 2, 3].map(() => streams.map((stream, i) => fn(inputs[i], { stream })));
      for (const results of rounds)
        results.forEach((each, i) => assertAllNear(each, expected[i], `Stream ${i}`));
    }
  });

  itWithBoth('go on past the cache’s size, after a reset, and in a Worker', () =>
    inChild(async ({ cuda, assert }) => {
      function useBoth() {
        const { Float64Buffer } = require('cudajs');
        const { Tensor, fft, linalg } = require('cudajs/ops');
        const x = new Tensor(new Float64Buffer([2, 0, 0, 4, 2, 0, 0, 4]), [2, 2, 2]);
        const firsts = [linalg.inv(x), linalg.inv(x.slice(0)), linalg.svdvals(x), fft.rfftn(x)];
        require('node:assert/strict').deepEqual(
          firsts.map(({ array }) => array[0]),
          [0.5, 0.5, 4, 12],
        );
      }
      const { rfft } = require('cudajs/ops').fft;
      const ones = new cuda.Float32Buffer(8 * 600).fill(1);
      const early = rfft(ones.subarray(0, 4));
      for (let n = 1; n < 600; n++)
        assert.equal(
          rfft(new (require('cudajs/ops').Tensor)(ones.subarray(0, 8 * n), [n, 8])).array[0],
          8,
        );
      assert.deepEqual(rfft(ones.subarray(0, 4)).toArray(), early.toArray());
      useBoth();
      cuda.CUDADevice.current.reset();
      useBoth();
      const worker = new (require('node:worker_threads').Worker)(`(${useBoth})()`, { eval: true });
      assert.deepEqual(await require('node:events').once(worker, 'exit'), [0]);
      useBoth();
    }),
  );

  itWithBoth('run the samples of their page', async () => {
    const samples = [
      ...readPage('docs/linear-algebra.md').matchAll(/^```javascript\n([^]*?)^```/gm),
    ];
    assert.ok(samples.length > 0);
    const AsyncFunction = (async () => {}).constructor;
    for (const [, sample] of samples) {
      const checked = sample.replace(
        /^(await .*); \/\/ Float32Array (\[.*\])$/gm,
        'assert.deepEqual([...($1)], $2);',
      );
      await new AsyncFunction('require', 'assert', checked)(require, assert);
    }
  });

  it('say how to install a library that is missing', () =>
    inChild(
      ({ cuda, assert }) => {
        const { Tensor, fft, linalg } = require('cudajs/ops');
        const x = new Tensor(new cuda.Float32Buffer(8), [2, 2, 2]);
        for (const call of [() => linalg.det(x), () => linalg.inv(x.slice(0))])
          assert.throws(call, {
            code: 'ERR_CUDAJS_NO_CUSOLVER',
            message: /pip install nvidia-cusolver.*conda-forge libcusolver/,
          });
        assert.throws(() => fft.fft(x), {
          code: 'ERR_CUDAJS_NO_CUFFT',
          message: /pip install nvidia-cufft.*conda-forge libcufft/,
        });
      },
      { env: { CUDAJS_CUSOLVER: file(), CUDAJS_CUFFT: file() } },
    ));

  itOnGpu('say so if a library is there, and does not load', () =>
    inChild(
      ({ cuda, assert }) =>
        assert.throws(() => require('cudajs/ops').fft.rfft(new cuda.Float32Buffer(2)), {
          code: 'ERR_CUDAJS_NO_CUFFT',
          message: /cuFFT was found at .*libcufft.so.11, but did not load[^]*pip install/,
        }),
      { env: { CUDAJS_CUFFT: file('libcufft.so.11', '') } },
    ),
  );

  it('have what they need found in the other folders of CUDA 12’s wheels', () => {
    const needed = [
      'nvjitlink/lib/libnvJitLink.so.12',
      'cublas/lib/libcublasLt.so.12',
      'cublas/lib/libcublas.so.12',
      'cusparse/lib/libcusparse.so.12',
    ].map((name) => file(`nvidia/${name}`, ''));
    assert.deepEqual(
      neighboursOf('cuSOLVER', file('nvidia/cusolver/lib/libcusolver.so.11')),
      needed,
    );
    assert.deepEqual(neighboursOf('cuFFT', file('nvidia/cufft/lib/libcufft.so.11')), [needed[0]]);
    // CUDA 13's cuSPARSE has the same name as 12's, and must not be mistaken for it.
    assert.deepEqual(neighboursOf('cuSOLVER', file('nvidia/cu13/lib/libcusolver.so.12')), []);
  });

  itOnEmulator('say that they need a real GPU', () => {
    const x = random('float32', [2, 2]);
    assert.throws(() => linalg.svd(x), /cuSOLVER runs only on a real GPU/);
    assert.throws(() => fft.fft(x), /cuFFT runs only on a real GPU/);
  });
});
