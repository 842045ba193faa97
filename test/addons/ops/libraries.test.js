'use strict';

// The operators that cuBLASLt and cuDNN run.

const assert = require('node:assert/strict');
const cuda = require('cudajs');
const ops = require('cudajs/ops');
const support = require('../../support');
const r = require('./reference');
const { assertMatches, read, sample, tensor, upload } = require('./support');

const { assertValues, hasLibrary, inChild, itIf, itOnEmulator } = support;
const hasBoth = hasLibrary('cuBLASLt') && hasLibrary('cuDNN');
const itWithBoth = itIf(hasBoth, 'cuBLASLt and cuDNN');
const random = (shape, seed = 1, dtype = 'float32') => upload(sample(dtype, shape, { seed }));
const zeros = (...shape) => new ops.Tensor(new cuda.Float32Buffer(r.sizeOf(shape)), shape);

const product = (a, b) =>
  r.build([a.shape[0], b.shape[1]], ([i, j]) =>
    r.total(r.upTo(a.shape[1]).map((k) => r.get(a, [i, k]) * r.get(b, [k, j]))),
  );

describe('matrix products and convolutions', () => {
  const file = support.useFolder();

  it('refuse shapes and types that do not fit, and name both', () => {
    const image = zeros(1, 4, 5, 5);
    for (const [call, message] of [
      [() => ops.matmul(zeros(2, 3), zeros(4, 5)), /\[2, 3\] and \[4, 5\]/],
      [() => ops.matmul(zeros(2, 1, 3), zeros(3, 3, 1)), /\[2, 1, 3\] and \[3, 3, 1\]/],
      [() => ops.matmul(zeros(), zeros()), /\[\] and \[\]/],
      [() => ops.matmul(zeros(2), tensor('float64', [1, 2])), /float32 \[2\] and float64 \[2\]/],
      [() => ops.matmul(tensor('int32', [1]), tensor('int32', [1])), /must hold floats/],
      [() => ops.matmul(zeros(2), zeros(2), { tf32: 1 }), /tf32 must be true or false/],
      [() => ops.matmulBackward(zeros(2), zeros(2, 3), zeros(3, 4)), /\[2, 4\], but has \[2\]/],
      [() => ops.linear(zeros(2, 3), zeros(3, 4)), /\[2, 3\] and \[3, 4\]/],
      [() => ops.linear(zeros(2, 3), zeros(4, 3), { bias: zeros(3) }), /bias must be \[4\].*\[3\]/],
      [
        () => ops.linear(zeros(3), zeros(4, 3), { activation: 'tanh' }),
        /activation must be one of/,
      ],
      [() => ops.conv2d(image, zeros(2, 3, 3, 3)), /\[1, 4, 5, 5\] and \[2, 3, 3, 3\]/],
      [() => ops.conv2d(image, zeros(3, 2, 3, 3), { groups: 2 }), /multiple of groups/],
      [() => ops.conv2d(image, zeros(2, 4, 3, 3), { dilation: 3 }), /does not fit inside x/],
      [
        () => ops.conv2d(image, zeros(2, 4, 3, 3), { stride: [1] }),
        /stride must be a number, or 2/,
      ],
      [() => ops.conv2d(image, zeros(2, 4, 3, 3), { padding: -1 }), /padding must be/],
      [() => ops.conv1d(image, zeros(2, 4, 3, 3)), /\[batch, channels, length\]/],
      [() => ops.conv2dBackward(image, image, zeros(4, 4, 3, 3)), /\[1, 4, 3, 3\], but has/],
    ]) {
      assert.throws(call, message);
    }
  });

  it('sum nothing to zero, or to the bias', () => {
    assertValues(
      ops.matmul(zeros(2, 0), zeros(0, 1), { out: tensor('float32', [7, 7], [2, 1]) }),
      [0, 0],
    );
    const bias = tensor('float32', [-1, 2]);
    assertValues(ops.linear(zeros(1, 0), zeros(2, 0), { bias, activation: 'relu' }), [0, 2]);
    assertValues(ops.conv1d(zeros(1, 0, 2), zeros(2, 0, 1), { bias }), [-1, -1, 2, 2]);
  });

  it('say how to install a library that is missing', () =>
    inChild(
      ({ cuda, assert }) => {
        const ops = require('cudajs/ops');
        const x = new ops.Tensor(new cuda.Float32Buffer(1), [1, 1, 1]);
        assert.throws(() => ops.matmul(x, x), {
          code: 'ERR_CUDAJS_NO_CUBLASLT',
          message: /pip install nvidia-cublas/,
        });
        assert.throws(() => ops.conv1d(x, x), {
          code: 'ERR_CUDAJS_NO_CUDNN',
          message: /pip install nvidia-cudnn/,
        });
      },
      { env: { CUDAJS_CUBLASLT: file(), CUDAJS_CUDNN: file() } },
    ));

  itOnEmulator('say that they need a real GPU, and refuse another device’s array', () => {
    assert.throws(() => ops.matmul(zeros(1), zeros(1)), /cuBLASLt runs only on a real GPU/);
    const far = new cuda.Float32Buffer(1, { device: 1 });
    assert.throws(() => ops.matmul(zeros(1), far), /on device 1, and the work on device 0/);
  });

  itWithBoth('take strided, reversed, broadcast and misaligned factors', () => {
    for (const dtype of ['float32', 'float16']) {
      const whole = random([40, 40], 1, dtype);
      const views = [
        whole.slice([0, 8], [0, 8]),
        whole.slice([1, 9], [3, 11]),
        whole.slice([1, 9], [3, 11]).transpose(),
        whole.slice([0, 16, 2], [0, 24, 3]),
        whole.slice([8, 0, -1], [0, 8]),
        whole.slice(3, [1, 9]).broadcastTo([8, 8]),
      ];
      for (const a of views) {
        for (const b of views) assertMatches(ops.matmul(a, b), product(read(a), read(b)));
        const bias = whole.slice(0, [1, 9]);
        const expected = r.map((x, y) => x + y, product(read(a), read(a.transpose())), read(bias));
        assertMatches(ops.linear(a, a, { bias }), expected);
      }
      const [x, weight] = [whole.array.subarray(1, 1 + 288), whole.array.subarray(3, 3 + 144)];
      const [image, filter] = [
        new ops.Tensor(x, [1, 8, 6, 6]).transpose([0, 1, 3, 2]),
        new ops.Tensor(weight, [2, 8, 3, 3]),
      ];
      assertMatches(ops.conv2d(image, filter), read(ops.conv2d(ops.copy(image), ops.copy(filter))));
    }
  });

  itWithBoth('write over their inputs, into strided results, and onto gradients', () => {
    const [a, b] = [random([6, 6], 1), random([6, 6], 2)];
    const expected = product(read(a), read(b));
    assertMatches(ops.matmul(a, b, { out: zeros(6, 6).transpose() }), expected);
    assertMatches(ops.matmul(a, b, { out: a }), expected);

    for (const [backward, shapes] of [
      [
        ops.matmulBackward,
        [
          [6, 6],
          [6, 6],
          [6, 6],
        ],
      ],
      [
        ops.linearBackward,
        [
          [6, 6],
          [6, 6],
          [6, 6],
        ],
      ],
      [
        ops.conv1dBackward,
        [
          [2, 3, 5],
          [2, 3, 5],
          [3, 3, 1],
        ],
      ],
    ]) {
      const inputs = shapes.map((shape, i) => random(shape, i + 1));
      const out = backward(...inputs);
      const once = Object.values(out).map(read);
      backward(...inputs, { out, accumulate: true });
      Object.values(out).forEach((each, i) =>
        assertMatches(
          each,
          r.map((x) => 2 * x, once[i]),
        ),
      );
      const [first, second] = Object.keys(out);
      const over = backward(...inputs, { out: { [first]: inputs[0], [second]: inputs[2] } });
      Object.values(over).forEach((each, i) => assertMatches(each, once[i]));
    }
  });

  itWithBoth('use TF32 only when asked, and pass NaN on', () => {
    const fine = 1 + 2 ** -15;
    const [x, weight] = [ops.add(zeros(8, 64, 16, 16), fine), ops.add(zeros(64, 64, 3, 3), 1)];
    const [rows, columns] = [x.reshape([-1, 256]), weight.reshape([256, -1])];
    const firsts = (tf32) => [
      ops.matmul(rows, columns, { tf32 }).array[0] / 256,
      ops.conv2d(x, weight, { tf32 }).array[0] / 576,
    ];
    for (const value of firsts(undefined)) assert.ok(Math.abs(value - fine) < 2 ** -16, `${value}`);
    assert.deepEqual(firsts(true), [1, 1]);

    for (const dtype of ['float32', 'bfloat16']) {
      const [spoilt, plain] = [random([64, 64], 1, dtype), random([64, 64], 2, dtype)];
      spoilt.array[0] = NaN;
      for (const activation of [undefined, 'relu', 'gelu']) {
        const { array } = ops.linear(spoilt, plain, { activation, bias: plain.slice(0) });
        assert.deepEqual(
          [array[63], Number.isNaN(array[64])],
          [NaN, false],
          `${dtype} ${activation}`,
        );
      }
      const [image, filter] = [spoilt.reshape([1, 8, 8, 64]), plain.reshape([64, 1, 1, 64])];
      const options = { activation: 'relu', bias: plain.slice(0), channelsLast: true, tf32: true };
      const { array } = ops.conv2d(image, filter, options);
      assert.deepEqual([array[63], Number.isNaN(array[64])], [NaN, false], `${dtype} convolution`);
    }
  });

  itWithBoth('only queue, and can be captured on first use', () => {
    const [x, weight, bias] = [random([2, 4, 9, 9]), random([8, 4, 3, 3], 2), random([8], 3)];
    const run = (options) => {
      const features = ops.conv2d(x, weight, { ...options, bias }).reshape([-1, 49]);
      return ops.linear(features, features.slice([0, 8]), { ...options, bias });
    };
    const stream = new cuda.CUDAStream();
    let captured;
    const graph = stream.capture(() => void (captured = run()));
    x.array.fill(0.5, 10);
    graph.launch(stream);
    const expected = read(run({ stream }));
    assertMatches(captured, expected);

    support.hold(stream);
    const later = run({ stream });
    support.assertHeld(stream);
    assertMatches(later, expected);
  });

  itWithBoth('go on past the cache’s size, and after a reset', () =>
    inChild(({ cuda, assert }) => {
      const ops = require('cudajs/ops');
      const ones = (...shape) =>
        new ops.Tensor(new cuda.Float32Buffer(shape.reduce((a, b) => a * b)).fill(1), shape);
      for (let n = 1; n < 600; n++) assert.equal(ops.matmul(ones(n), ones(n)).array[0], n);
      for (let round = 0; round < 2; round++) {
        assert.equal(ops.matmul(ones(3), ones(3)).array[0], 3);
        assert.equal(ops.conv1d(ones(1, 2, 3), ones(1, 2, 3)).array[0], 6);
        cuda.CUDADevice.current.reset();
      }
    }),
  );

  itWithBoth('handle many batches, and more than 2^31 elements', () =>
    cuda.scope(() => {
      const ones = (...shape) =>
        new ops.Tensor(cuda.Float16Buffer.allocUnsafe(r.sizeOf(shape)).fill(1), shape);
      const assertAll = (x, value) =>
        assert.deepEqual([ops.min(x).array[0], ops.max(x).array[0]], [value, value]);
      assertAll(ops.matmul(ones(70_000, 2, 3), ones(70_000, 3, 2)), 3);
      const large = ones(2 ** 21 + 2 ** 10, 1024);
      assertAll(ops.matmul(large, ones(1024, 8)), 1024);
      assertAll(ops.conv2d(large.reshape([-1, 8, 128, 128]), ones(8, 8, 1, 1)), 8);
    }),
  );
});
