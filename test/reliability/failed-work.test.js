'use strict';

// A failed check reaches whoever reads its result or waits for its work, and nobody else.

const assert = require('node:assert/strict');
const { inspect } = require('node:util');
const fc = require('fast-check');
const cuda = require('cudajs');
const { Renderer } = require('cudajs/gl');
const { kernel } = require('cudajs/jit');
const ops = require('cudajs/ops');
const { assertValues, inChild } = require('../support');

const { CUDAEvent, CUDAStream, Float32Buffer, Int32Buffer, scope } = cuda;

const failure = (index) => ({
  name: 'RangeError',
  code: 'ERR_CUDAJS_KERNEL',
  message: RegExp(`^Index ${index} is out of bounds`),
});
const pick = (index, options) =>
  ops.take(new Float32Buffer([10, 20, 30]), new Int32Buffer([index]), options);
const peek = kernel((gpu, values, index, out) => void (out[0] = values[index]));

describe('a failed check', () => {
  // Each test starts with no failure that has yet to be thrown.
  afterEach(() => cuda.devices[0].finished().catch(() => {}));

  it('rejects only its own request, whichever is awaited first', async () => {
    for (const isGoodFirst of [true, false]) {
      const [good, bad] = [new CUDAStream(), new CUDAStream()];
      const [wrong, right] = [pick(7, { stream: bad }), pick(1, { stream: good })];
      const checks = [
        async () => assert.deepEqual([...(await right.toArrayAsync())], [20]),
        () => good.finished(),
        () => assert.rejects(wrong.toArrayAsync(), failure(7)),
      ];
      for (const check of isGoodFirst ? checks : checks.reverse()) await check();
    }
  });

  it('is told apart from others among many requests on one stream', async () => {
    const indices = Array.from({ length: 700 }, (_, i) => (i % 7 === 3 ? 3 + i : i % 3));
    const results = indices.map((index) => scope(() => ops.add(pick(index), 1)));
    for (const [i, result] of [...results.entries()].reverse()) {
      if (indices[i] < 3) assertValues(result, [11 + 10 * indices[i]]);
      else await assert.rejects(result.toArrayAsync(), failure(indices[i]));
    }
  });

  it('makes a result unreadable in every way, every time, and leaves the host array alone', async () => {
    const { array } = pick(5);
    const [host, pinned] = [Float32Array.of(1), new Float32Buffer(new cuda.PinnedMemory(4))];
    for (const read of [
      () => array.toArray(),
      () => array[0],
      () => array.at(-1),
      () => [...array],
      () => array.copyInto(host),
      () => array.copyIntoAsync(host),
      () => array.toArrayAsync(),
      () => array.slice().toArray(),
      () => new cuda.Uint8Buffer(array.buffer.slice()).toArray(),
      () => new cuda.Float64Buffer(array),
      () => new cuda.Float64Buffer(1).setAsync(array),
      () => array.copyIntoAsync(pinned).then(() => pinned[0]),
      () => (new CUDAStream().copy(pinned, array), pinned.toArray()),
    ]) {
      await assert.rejects(async () => read(), failure(5), `${read}`);
    }
    assert.deepEqual([...host], [1]);
  });

  it('spreads through operators, kernels of both kinds, and other streams', () => {
    const [first, second, done] = [new CUDAStream(), new CUDAStream(), new CUDAEvent()];
    const bad = ops.sum(ops.multiply(pick(4, { stream: first }), 2, { stream: first }), {
      stream: first,
    });
    second.wait((first.record(done), done));
    const [viaJs, viaC, input] = [1, 1, 1].map((length) => new Float32Buffer(length));
    peek.launch({ stream: second }, bad.array, 0, viaJs);
    cuda
      .compile(
        '__global__ void add(float *out, const float *a, const float *b) { *out = *a + *b; }',
      )
      .kernel('add')
      .launch({ threads: 1, stream: second }, viaC, viaJs, input);
    assert.throws(() => second.synchronize(), failure(4));
    for (const each of [viaC, viaJs, bad]) assert.throws(() => each.toArray(), failure(4));
    assertValues(input, [0]);
  });

  it('spreads through a product', () => {
    const product = ops.matmul(pick(3).reshape([1, 1]), pick(0).reshape([1, 1]));
    assert.throws(() => product.toArray(), failure(3));
  });

  it('spreads into a picture, until that is cleared', () => {
    const renderer = new Renderer({ width: 1, height: 1 });
    for (const stream of [undefined, new CUDAStream()]) {
      renderer.drawImage(pick(3, { stream }).array, { stream });
      assert.throws(() => renderer.readFrame().toArray(), failure(3));
      assert.throws(() => renderer.readPixels(), failure(3));
      assert.deepEqual([...renderer.clear().readPixels()], [0, 0, 0, 255]);
    }
    renderer.dispose();
  });

  it('ends a channel rather than be published', async () => {
    const channel = await cuda.createChannel({ type: 'float32', length: 1 });
    const reader = await cuda.openChannel(channel.name);
    const frame = await channel.acquire();
    pick(8, { out: frame.array });
    frame.publish();
    await assert.rejects(reader[Symbol.asyncIterator]().next(), /failed in process .*Index 8/);
    await assert.rejects(channel.close(), failure(8));
  });

  it('is thrown by each wait that had begun, and by no later one', async () => {
    const [stream, before, after, [device]] = [
      new CUDAStream(),
      new CUDAEvent(),
      new CUDAEvent(),
      cuda.devices,
    ];
    stream.record(before);
    const early = stream.finished();
    const result = pick(6, { stream });
    stream.record(after);
    const waits = [stream, stream, after, device].map((each) => each.finished());
    await Promise.all([
      early,
      before.finished(),
      new CUDAStream().finished(),
      ...[...waits, result.toArrayAsync()].map((wait) => assert.rejects(wait, failure(6))),
    ]);
    for (const each of [stream, after, device]) each.synchronize();
    assert.throws(() => result.toArray(), failure(6));
  });

  it('reaches all who are reading an array that a kernel changed, which can then be looked at', async () => {
    const out = new Float32Buffer([7]);
    peek(out, 2, out);
    assert.match(inspect(out), /unreadable: Index 2/);
    await Promise.all([0, 1].map(() => assert.rejects(out.toArrayAsync(), failure(2))));
    assertValues(out, [7]);
  });

  it('does not spoil another try, once it has been thrown', () => {
    const [stream, values, out] = [new CUDAStream(), new Float32Buffer([4]), new Float32Buffer(1)];
    peek.launch({ stream }, values, 1, out);
    assert.throws(() => stream.synchronize(), failure(1));
    peek.launch({ stream }, values, 0, out);
    assertValues(out, [4]);
  });

  it('covers just the bytes that it spoiled, until they are overwritten', () => {
    const index = fc.nat(7);
    const step = fc.tuple(
      fc.constantFrom('fail', 'take', 'fill', 'set', 'copy', 'add'),
      index,
      index,
    );
    fc.assert(
      fc.property(fc.array(step, { maxLength: 12 }), (steps) =>
        scope(() => {
          const [array, isBad] = [new Float32Buffer(8), Array(8).fill(false)];
          const at = (i) => array.subarray(i, i + 1);
          for (const [kind, to, from] of steps) {
            const wasBad = isBad[from];
            if (kind === 'fail' || kind === 'take') pick(kind === 'fail' ? 3 : 0, { out: at(to) });
            if (kind === 'fill') array.fill(1, to, to + 1);
            if (kind === 'set') array.set([1], to);
            if (kind === 'copy') array.copyWithin(to, from, from + 1);
            if (kind === 'add') ops.add(at(from), 1, { out: at(to) });
            isBad[to] = kind === 'fail' || (['copy', 'add'].includes(kind) && wasBad);
          }
          isBad.forEach((bad, i) => (bad ? assert.throws : assert.doesNotThrow)(() => array[i]));
        }),
      ),
      { numRuns: 60 },
    );
  });

  it('belongs to one replay of a graph', () => {
    const [stream, index, values] = [
      new CUDAStream(),
      new Int32Buffer(1),
      new Float32Buffer([1, 2]),
    ];
    let out;
    const graph = stream.capture(
      () => void (out = scope(() => ops.add(ops.take(values, index), 10))),
    );
    const results = [0, 5, 1, 6, 0].map((value) => {
      graph.launch(stream.fill(index, value));
      return ops.copy(out, { stream });
    });
    assertValues(results[4], [11]);
    assertValues(results[0], [11]);
    assertValues(results[2], [12]);
    assert.throws(() => results[3].toArray(), failure(6));
    assert.throws(() => results[1].toArray(), failure(5));
    assertValues(out, [11]);
  });

  it('passes through a graph that has no check of its own', () => {
    const [stream, input] = [new CUDAStream(), new Float32Buffer(1)];
    let out;
    const graph = stream.capture(() => void (out = ops.negative(input)));
    for (const index of [9, 0]) {
      pick(index, { out: input, stream });
      graph.launch(stream);
      if (index === 0) assertValues(out, [-10]);
      else assert.throws(() => out.toArray(), failure(9));
    }
  });

  it('outlasts thousands of later steps, which leave nothing behind', () =>
    inChild(({ cuda, assert }) => {
      const step = require('cudajs/jit').kernel((gpu, x, at) => void (x[at] += 1));
      const [bad, good] = [new cuda.Int32Buffer(1), new cuda.Int32Buffer(1)];
      const heapAfter = (count) => {
        for (let i = 0; i < count; i++) {
          step(i % 2 ? bad : good, 0);
          // Work that is still queued has its records by right.
          if (i % 1000 === 0) good.toArray();
        }
        globalThis.gc();
        return process.memoryUsage().heapUsed;
      };
      step(bad, 1);
      const before = heapAfter(10_000);
      const growth = heapAfter(40_000) - before;
      assert.ok(growth < 2 ** 21, `The heap grew by ${growth} bytes`);
      assert.equal(good[0], 25_000);
      assert.throws(() => bad[0], /Index 1 is out of bounds/);
    }));

  it('is still reported after a reset', () =>
    inChild(({ cuda, assert }) => {
      const poke = require('cudajs/jit').kernel((gpu, x, at) => void (x[at] = 1));
      for (let round = 0; round < 3; round++) {
        const x = new cuda.Int32Buffer(1);
        for (let i = 0; i < 300; i++) poke(x, 0);
        poke(x, 2 + round);
        assert.throws(() => x[0], RegExp(`Index ${2 + round} `));
        cuda.devices[0].reset();
      }
    }));

  it('keeps nothing of a kernel that has been disposed', () =>
    inChild(async ({ cuda, assert }) => {
      const { kernel } = require('cudajs/jit');
      const x = new cuda.Int32Buffer(1);
      const heapAfter = (count) => {
        for (let i = 0; i < count; i++) {
          const poke = kernel('(gpu, x, at) => { x[at] = 1; }');
          poke(x, 0);
          poke.dispose();
        }
        x.toArray();
        globalThis.gc();
        return process.memoryUsage().heapUsed;
      };
      const before = heapAfter(512);
      const growth = (heapAfter(1024) - before) / 1024;
      assert.ok(growth < 4096, `Each kernel left ${growth} bytes`);
    }));
});
