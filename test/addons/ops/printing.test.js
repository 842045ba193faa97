'use strict';

const assert = require('node:assert/strict');
const { inspect } = require('node:util');
const fc = require('fast-check');
const cuda = require('cudajs');
const ops = require('cudajs/ops');
const { assertValues, inChild } = require('../../support');
const { askNumPy, itWithNumPy } = require('../../support/numpy');
const { sizeOf, upTo } = require('./reference');
const { tensor } = require('./support');

const counting = (...shape) => tensor('int32', upTo(sizeOf(shape)), shape);
const valuesIn = (x) => inspect(x).replace(/^Tensor.*? on device \d+\s/, '');

/** Before version 2.3, NumPy went over to exponents at the same size for every type. */
const AS_TEXT = `np.frombuffer((
  np.array2string(a, separator=', ') if np.lib.NumpyVersion(np.__version__) >= '2.3.0' else ''
).encode(), np.uint8)`;

function assertAsNumPy(context, tensors) {
  const answers = askNumPy(tensors.map((x) => ({ expression: AS_TEXT, inputs: [x] })));
  if (answers[0][0].length === 0) context.skip();
  answers.forEach(([text], i) =>
    assert.equal(valuesIn(tensors[i]), Buffer.from(text.toArray()).toString()),
  );
}

describe('a printed Tensor', () => {
  it('has its type, shape and device, and then its values', () => {
    assert.equal(inspect(counting(3)), 'Tensor(int32, [3]) on device 0 [0, 1, 2]');
    assert.equal(inspect(counting(3).slice(2)), 'Tensor(int32, []) on device 0 2');
    assert.equal(inspect(counting(2 ** 40, 0)), 'Tensor(int32, [1099511627776, 0]) on device 0 []');
    assert.equal(
      inspect(tensor('float32', [0.1, -20, NaN, 3.25], [2, 2])),
      'Tensor(float32, [2, 2]) on device 0\n[[  0.1 , -20.  ],\n [   nan,   3.25]]',
    );
    assert.equal(
      valuesIn(tensor('bfloat16', [0.1, 3.14159, 768])),
      '[1.00e-01, 3.14e+00, 7.68e+02]',
    );
    assert.equal(valuesIn(tensor('bfloat16', [3.14159, 768])), '[  3.14, 768.  ]');
    assert.equal(inspect([counting(3)], { depth: 0 }), '[ Tensor(int32, [3]) on device 0 ]');
  });

  itWithNumPy('is laid out and shortened as in NumPy', function () {
    const shapes = [[], [0], [40], [1000], [1001], [3, 30], [2, 2, 3], [40, 40], [6, 7, 30]];
    assertAsNumPy(this, [
      ...[...shapes, [2, 1, 2, 50], [7, 7, 7, 7]].map((shape) => counting(...shape)),
      tensor('int64', [-(2n ** 63n), 2n ** 63n - 1n, 0, 1, 2, 3]),
      tensor('float16', [2 ** -6, 0.15625]),
      tensor('float16', [2 ** -6, 1e-5]),
      tensor('float64', upTo(2000).map(Math.sin), [2, 1000]),
    ]);
  });

  itWithNumPy('has the digits that NumPy gives each type', function () {
    const mantissa = fc.oneof(
      fc.integer({ min: -(2 ** 30), max: 2 ** 30 }).map((n) => n / 3e8),
      fc.integer({ min: -64, max: 64 }).map((n) => n / 32),
      fc.constantFrom(0, -0, 1, 0.1, NaN, Infinity, -Infinity, 1e-3, 1 - 1e-10),
    );
    const exponent = fc.oneof(fc.integer({ min: -5, max: 9 }), fc.integer({ min: -320, max: 308 }));
    const lists = fc.sample(fc.tuple(fc.array(mantissa, { maxLength: 9 }), exponent), 400);
    assertAsNumPy(
      this,
      ['float16', 'float32', 'float64'].flatMap((type) =>
        lists.map(([values, power]) =>
          tensor(
            type,
            values.map((value) => value * 10 ** power),
          ),
        ),
      ),
    );
  });

  it('shows the right elements of a strided one', () => {
    const x = counting(30, 400);
    for (const view of [
      x.transpose(),
      x.slice([null, null, -1], [3, null, 7]),
      x.slice([0, 3], [-1, 0, -90]),
      x.slice(null, [0, 1]).broadcastTo([2, 30, 50]),
    ]) {
      assert.equal(inspect(view), inspect(tensor('int32', view.toArray(), view.shape)));
    }
  });

  it('reads little of a large one, and compiles nothing', () =>
    inChild(({ cuda, assert }) => {
      const { inspect } = require('node:util');
      const { Tensor } = require('cudajs/ops');
      const { View } = require('./lib/memory/view');
      const { transfer } = View.prototype;
      let bytes = 0;
      View.prototype.transfer = function (...args) {
        bytes += this.byteLength;
        transfer.apply(this, args);
      };
      const x = new Tensor(new cuda.Uint8Buffer(2 ** 24).fill(7, -1), [4096, 4096]);
      assert.match(inspect(x.transpose()), /\.\.\., 0, 0, 7\]\]$/);
      assert.ok(bytes > 0 && bytes < 1000, `${bytes} bytes`);
      const deep = inspect(x.slice(-1, -1).broadcastTo(Array(8).fill(50)));
      assert.equal(deep.match(/7/g).length, 2 ** 8);
      assert.ok(!Object.keys(require.cache).some((file) => file.endsWith('compiler/compile.js')));
    }));

  it('says that it is disposed', () => {
    const [view, whole] = [counting(3), counting(3)];
    view.dispose();
    whole.array.dispose();
    for (const x of [view, whole]) assert.equal(valuesIn(x), '<disposed>');
    assert.match(inspect(Object.create(counting(1))), /^Tensor \{/);
  });

  it('says that it failed, and leaves the error to be thrown', () => {
    const stream = new cuda.CUDAStream();
    const failed = ops.take(counting(3), tensor('int32', [5]), { stream });
    assert.match(valuesIn(failed), /^<failed: Index 5 is out of bounds/);
    assert.throws(() => stream.synchronize(), { code: 'ERR_CUDAJS_KERNEL' });
  });

  it('says that a promised copy is writing it', async () => {
    const x = counting(2);
    const writing = x.array.setAsync([7, 8]);
    assert.match(valuesIn(x), /^<unreadable: .* being written by an async copy/);
    await writing;
    const reading = x.toArrayAsync();
    assert.equal(valuesIn(x), '[7, 8]');
    await reading;
  });

  it('says that it is inside fuse', () => {
    const [outer, seen] = [counting(2), []];
    let leaked;
    ops.fuse((x) => void seen.push(valuesIn((leaked = x)), valuesIn(outer))).explain(counting(2));
    const traced = '<no values: it was made inside fuse()>';
    assert.deepEqual([...seen, valuesIn(leaked)], [traced, '<not read inside fuse()>', traced]);
  });

  it('says that it is inside a capture, and stays out of the graph', async () => {
    const [x, filled, stream] = [counting(2), counting(2), new cuda.CUDAStream()];
    const graph = stream.capture(() => {
      assert.equal(valuesIn(x), '<not read during a capture>');
      stream.fill(filled, 4);
    });
    // A graph that reads it could not be launched meanwhile.
    const writing = x.array.setAsync([7, 8]);
    graph.launch(stream);
    await writing;
    assertValues(filled, [4, 4]);
  });
});
