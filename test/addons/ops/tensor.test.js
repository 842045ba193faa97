'use strict';

const assert = require('node:assert/strict');
const { isDeepStrictEqual } = require('node:util');
const fc = require('fast-check');
const cuda = require('cudajs');
const ops = require('cudajs/ops');
const { DISPOSED, assertHeld, assertValues, hold, inChild, stall } = require('../../support');
const r = require('./reference');
const { read, tensor } = require('./support');

const { Tensor } = ops;
const counting = (...shape) => tensor('float64', r.upTo(r.sizeOf(shape)), shape);

/** The positions that Python's slice takes. */
function positionsIn(size, [begin, end, step]) {
  const all = step > 0 ? r.upTo(size) : r.upTo(size).reverse();
  const fromStart = (index) => (index < 0 ? index + size : index);
  const isPast = (at, bound) => (step > 0 ? at >= fromStart(bound) : at <= fromStart(bound));
  return all
    .filter((at) => (begin === null || isPast(at, begin)) && (end === null || !isPast(at, end)))
    .filter((_, i) => i % step === 0);
}

describe('a Tensor', () => {
  it('shows the right elements through any run of views', () => {
    const bound = fc.option(fc.integer({ min: -7, max: 7 }), { freq: 2 });
    const range = fc.tuple(bound, bound, fc.constantFrom(1, 1, 2, -1, -3));
    const step = fc.record({
      axis: fc.nat(2),
      range,
      order: fc.shuffledSubarray([0, 1, 2], { minLength: 3 }),
    });
    fc.assert(
      fc.property(fc.array(step, { maxLength: 3 }), fc.constantFrom(1, 2, 3), (steps, divisor) => {
        let view = counting(4, 6, 5);
        let model = read(view);
        for (const { axis, range, order } of steps) {
          const [before, taken] = [model, positionsIn(model.shape[axis], range)];
          const cut = r.build(before.shape.with(axis, taken.length), (at) =>
            r.get(before, at.with(axis, taken[at[axis]])),
          );
          model = r.build(
            order.map((each) => cut.shape[each]),
            (at) =>
              r.get(
                cut,
                [0, 1, 2].map((each) => at[order.indexOf(each)]),
              ),
          );
          view = view.slice(...Array(axis).fill(null), range).transpose(order);
        }
        assert.deepEqual([view.shape, [...view.toArray()]], [model.shape, model.values]);
        const [first, ...rest] = view.shape;
        if (first % divisor === 0)
          assertValues(view.reshape([divisor, 1, first / divisor, ...rest]), model.values);
      }),
      { numRuns: 150 },
    );
  });

  it('indexes, broadcasts and reshapes, with no copy', () => {
    const x = counting(2, 3);
    assertValues(x.slice(-1).broadcastTo([2, 3]), [3, 4, 5, 3, 4, 5]);
    assert.deepEqual(read(x.slice(0, 2)), { dtype: 'float64', shape: [], values: [2] });
    x.array.fill(9, 4);
    assertValues(x.reshape([-1, 2]).transpose().slice(1), [1, 3, 9]);
    assert.equal(x.slice(1).array.address, x.array.address + 24);
  });

  it('refuses what does not fit', () => {
    const x = counting(2, 3);
    for (const [call, message] of [
      [() => new Tensor(x.array, [4, 2]), /\[4, 2\] does not fit an array of 6/],
      [() => new Tensor([1]), /array must be a CUDAArray/],
      [() => new Tensor(x.array, Array(9).fill(1)), /at most 8/],
      [() => x.reshape([-1, -1]), /does not fit/],
      [() => x.reshape([-1, 4]), /\[-1, 4\] does not fit \[2, 3\]/],
      [() => x.transpose().reshape([6]), /no view as \[6\]/],
      [() => x.transpose([0]), /must name each axis/],
      [() => x.transpose([1, -1]), /twice/],
      [() => x.slice(2), /from -2 to 1/],
      [() => x.slice(0, 0, 0), /number of ranges/],
      [() => x.slice([0, 1, 0]), /step must be other than 0/],
      [() => x.slice([0.5]), /must be an integer/],
      [() => x.broadcastTo([3]), /\[2, 3\] does not broadcast to \[3\]/],
      [() => (x.strides[0] = 99), /read only/],
    ]) {
      assert.throws(call, message);
    }
  });

  it('reads back after its array’s work on any stream', async () => {
    const [x, stream] = [counting(2, 2), new cuda.CUDAStream()];
    const column = x.slice(null, 1);
    column.toArray();
    stall(stream, 30).fill(x.array, 1);
    assertValues(column, [1, 1]);
    stall(stream, 30).fill(x.array, 2);
    assert.deepEqual([...(await column.toArrayAsync())], [2, 2]);
  });

  it('owns its memory only if an operator made it', () => {
    const x = counting(3);
    const [view, sum] = [x.slice([1]), ops.add(x, x)];
    const part = sum.slice([1]);
    view.dispose();
    sum.dispose();
    assertValues(x, [0, 1, 2]);
    for (const gone of [view, sum, part]) assert.throws(() => ops.copy(gone), DISPOSED);
    const kept = cuda.scope(() => ops.add(x, 1).slice([1]));
    assertValues(kept, [2, 3]);
  });
});

describe('the values of a Tensor', () => {
  it('are read as one item, of the right kind', async () => {
    assert.equal(counting(2, 3).slice(1, [2]).item(), 5);
    assert.equal(tensor('float16', [0.5], []).item(), 0.5);
    assert.equal(await tensor('int64', [2n ** 62n + 1n], [1, 1]).itemAsync(), 2n ** 62n + 1n);
    for (const x of [counting(2), counting(0)]) {
      assert.throws(() => x.item(), { name: 'RangeError', message: /one element.*\[\d\]/ });
      await assert.rejects(x.itemAsync(), /one element/);
    }
    const signal = AbortSignal.abort(new Error('no more'));
    await assert.rejects(counting(1).itemAsync({ signal }), /no more/);
  });

  it('are read as nested arrays', () => {
    assert.equal(JSON.stringify(counting(2, 1, 3).toList()), '[[[0,1,2]],[[3,4,5]]]');
    assert.equal(JSON.stringify(counting(2, 3).transpose().toList()), '[[0,3],[1,4],[2,5]]');
    assert.deepEqual(tensor('uint64', [1, 2]).toList(), [1n, 2n]);
    assert.deepEqual(counting(2, 0, 3).toList(), [[], []]);
    assert.equal(counting(3).slice(2).toList(), 2);
    for (const vast of [counting(1).broadcastTo([2 ** 40]), counting(2 ** 40, 0)])
      assert.throws(() => vast.toList(), { name: 'RangeError', message: /Use toArray/ });
  });

  it('are not taken for those of an array-like', () => {
    const x = counting(2);
    for (const use of [Array.from, (y) => new Float32Array(y), (y) => new Int8Array(2).set(y)])
      assert.throws(() => use(x), /no indexed elements.*toArray/);
  });

  it('decide a strict comparison, with its shape and type', () => {
    assert.deepEqual(counting(2, 2).transpose(), counting(2, 2).transpose());
    const x = counting(2, 2);
    for (const other of [
      x.transpose(),
      x.slice([null, null, -1]),
      x.reshape([4]),
      tensor('float32', [0, 1, 2, 3], [2, 2]),
      tensor('float64', [0, 1, 2, 4], [2, 2]),
    ]) {
      assert.notDeepEqual(x, other);
    }
  });

  it('equal no others when they are gone, or not there yet', () => {
    const [a, b] = [tensor('int32', [1]), tensor('int32', [2])];
    let isEqual;
    ops.fuse((x, y) => void (isEqual = isDeepStrictEqual(x, y))).explain(a, b);
    assert.equal(isEqual, false);
    for (const each of [a, b]) each.array.dispose();
    assert.notDeepEqual(a, b);
  });
});

describe('a call of an operator', () => {
  it('writes to an out of any layout, even one that overlaps its input', () => {
    const x = counting(3, 3);
    assert.equal(ops.add(x.transpose(), x, { out: x }), x);
    assertValues(x, [0, 4, 8, 4, 8, 12, 8, 12, 16]);
    ops.cumsum(x.slice(0), { out: x.slice(null, 0) });
    assertValues(x, [0, 4, 8, 4, 8, 12, 12, 12, 16]);
    const line = counting(3000);
    ops.copy(line.slice([0, -1]), { out: line.slice([1]) });
    assertValues(line, [0, ...r.upTo(2999)]);
    assert.deepEqual(ops.add(x, 0, { out: new cuda.Float64Buffer(9) }).shape, [3, 3]);
  });

  it('can add a gradient to what is there', () => {
    const [x, grad] = [tensor('float64', [-1, 2, 4, 3], [1, 2, 2]), counting(1, 2, 2)];
    for (const backward of [
      (options) => ops.reluBackward(grad, x, options),
      (options) => ops.softmaxBackward(grad, x, options),
      (options) => ops.averagePoolBackward(grad, x, { size: 1, ...options }),
      (options) => ops.crossEntropyBackward(2, x, tensor('int64', [0, 1], [1, 2]), options),
      (options) => ops.layerNormBackward(grad, x, options),
    ]) {
      const out = backward({});
      const all = out.shape ? [out] : Object.values(out);
      const doubled = all.map((each) => each.toArray().map((value) => 2 * value));
      backward({ out, accumulate: true });
      assert.deepEqual(
        all.map((each) => each.toArray()),
        doubled,
      );
    }
  });

  it('only queues, on its stream, and frees its intermediates at once', () => {
    const [x, out, stream] = [counting(2, 4).transpose(), counting(4, 2), new cuda.CUDAStream()];
    const run = () => ops.layerNorm(x, { out, stream, epsilon: 0 });
    run();
    cuda.trimMemory();
    const before = cuda.memoryStats().deviceBytes;
    hold(stream);
    run();
    assertHeld(stream);
    assertValues(out, [-1, 1, -1, 1, -1, 1, -1, 1]);

    const allocated = [];
    cuda.setDefaultAllocator(
      (bytes) => allocated[allocated.push(new cuda.DeviceMemory(bytes)) - 1],
    );
    try {
      run();
    } finally {
      cuda.setDefaultAllocator(null);
    }
    assert.deepEqual(
      allocated.map(({ disposed }) => disposed),
      [true, true],
    );
    cuda.trimMemory();
    assert.ok(cuda.memoryStats().deviceBytes <= before);
  });

  it('reuses a busy block on its own stream, and on no other', () => {
    const [x, stream, other] = [counting(300), new cuda.CUDAStream(), new cuda.CUDAStream()];
    const addressOn = (chosen) => cuda.scope(() => ops.add(x, x, { stream: chosen }).array.address);
    addressOn(stream);
    cuda.trimMemory();
    hold(stream);
    const first = addressOn(stream);
    assert.equal(addressOn(stream), first);
    assert.notEqual(addressOn(other), first);
    assertHeld(stream);
  });

  it('gives alike operands the same result, whatever came before and wherever they lie', () =>
    inChild(({ cuda, assert }) => {
      const { add } = require('cudajs/ops');
      for (let round = 0; round < 2; round++) {
        const x = new cuda.Float64Buffer([1, 2, 3, 4]);
        const odd = x.subarray(1);
        assert.deepEqual([...add(x, 10).toArray()], [11, 12, 13, 14]);
        assert.deepEqual([...add(x, x).toArray()], [2, 4, 6, 8]);
        assert.deepEqual([...add(odd, odd).toArray()], [4, 6, 8]);
        cuda.setDefaultAllocator((bytes) => {
          const block = new cuda.DeviceMemory(bytes + 8);
          return { ptr: block.ptr + 8, byteLength: bytes, block };
        });
        assert.deepEqual([...add(x, x).toArray()], [2, 4, 6, 8]);
        cuda.setDefaultAllocator(null);
        cuda.CUDADevice.current.reset();
      }
    }));

  it('can be captured, intermediates and all', () => {
    const [x, stream] = [counting(3), new cuda.CUDAStream()];
    let result;
    const graph = stream.capture(
      () => (result = cuda.scope(() => ops.sum(ops.sort(ops.add(x, x)).slice([1])))),
    );
    x.array.set([5, 1, 3]);
    graph.launch(stream);
    assertValues(result, [16]);
  });

  it('names both shapes, or both types, when they do not fit', () => {
    const [x, y, ints] = [counting(2, 3), counting(2), tensor('int32', [1, 2])];
    for (const [call, name, message] of [
      [() => ops.add(x, y), 'RangeError', /\[2, 3\] and \[2\] do not broadcast/],
      [
        () => ops.linear(y, tensor('float32', [1, 2], [1, 2])),
        'TypeError',
        /float64 \[2\] and float32 \[1, 2\] differ/,
      ],
      [
        () => ops.add(y, y, { out: x }),
        'RangeError',
        /out must be float64 \[2\], but is float64 \[2, 3\]/,
      ],
      [() => ops.add(y, y, { out: ints }), 'TypeError', /out must be float64/],
      [
        () => ops.add(y, y, { out: y.slice(0).broadcastTo([2]) }),
        'RangeError',
        /must not be broadcast/,
      ],
      [() => ops.add(1, 2), 'TypeError', /At least one/],
      [() => ops.add(y), 'TypeError', /b must be a Tensor/],
      [() => ops.add(ints, 2 ** 31), 'RangeError', /scalar beside int32/],
      [() => ops.add(y, y, { axis: 0 }), 'TypeError', /has no 'axis'/],
      [() => ops.shiftLeft(y, 1), 'TypeError', /must hold integers/],
      [() => ops.where(ints, y, y), 'TypeError', /must hold bytes/],
      [() => ops.sum(x, { axis: 2 }), 'RangeError', /axis of \[2, 3\]/],
      [() => ops.concat([x, y]), 'RangeError', /\[2, 3\] and \[2\] must agree/],
      [() => ops.gather(x, ints), 'RangeError', /\[2, 3\] and \[2\] must agree/],
      [() => ops.pad(y, [[1]]), 'TypeError', /widths\[0\]\[1\]/],
      [() => ops.topk(y, 3), 'RangeError', /k must be an integer from 0 to 2/],
      [() => ops.softmax(ints), 'TypeError', /must hold floats/],
      [() => ops.softmaxBackward(y, x), 'RangeError', /shape \[2, 3\], but has \[2\]/],
      [() => ops.crossEntropy(x.transpose(), ints), 'RangeError', /\[2\] and \[3, 2\]/],
      [
        () => ops.layerNorm(x, { weight: y }),
        'RangeError',
        /float64 \[3\] for \[2, 3\], but is float64 \[2\]/,
      ],
      [() => ops.batchNorm(x), 'TypeError', /both mean and variance/],
      [
        () => ops.maxPool(x.reshape([1, 2, 3]), { size: 4 }),
        'RangeError',
        /window of 4 does not fit/,
      ],
      [() => ops.reluBackward(y, y, { accumulate: true }), 'TypeError', /needs an out/],
      [() => ops.uniform([2], {}), 'TypeError', /seed must be/],
      [() => ops.normal([2], { seed: 1, type: 'int8' }), 'RangeError', /type must be one of/],
    ]) {
      assert.throws(call, { name, message });
    }
  });
});
