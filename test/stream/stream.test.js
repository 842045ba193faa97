'use strict';

const assert = require('node:assert/strict');
const fs = require('node:fs/promises');
const { setTimeout: sleep } = require('node:timers/promises');
const cuda = require('cudajs');
const {
  DISPOSED,
  MIB,
  assertHeld,
  assertSameBytes,
  assertValues,
  fillBehindOurBack,
  hold,
  inChild,
  itWithTwoDevices,
  letGo,
  noise,
  stall,
} = require('../support');

const { CUDAEvent, CUDAStream, Float64Buffer, Int32Buffer, PinnedMemory, Uint8Buffer } = cuda;
const pinned = (bytes) => new Uint8Buffer(new PinnedMemory(bytes));

describe('CUDAStream', () => {
  it('has a handle, a device and a priority', () => {
    const stream = new CUDAStream({ priority: -1 });
    assert.ok(Number.isSafeInteger(stream.handle) && stream.handle > 0);
    assert.deepEqual([stream.device, stream.priority, new CUDAStream().priority], [0, -1, 0]);
    assert.throws(() => new CUDAStream({ priority: 0.5 }), RangeError);
  });

  it('only enqueues, whatever the kinds of memory', () => {
    const data = noise(MIB);
    const [first, second, third, device] = [
      pinned(MIB),
      pinned(MIB),
      pinned(MIB),
      new Uint8Buffer(MIB),
    ];
    const doubles = new Float64Buffer(new PinnedMemory(MIB));
    first.set(data);
    const stream = hold(new CUDAStream());
    stream
      .copy(second, first)
      .copy(device, second)
      .copy(device.subarray(1), device.subarray(0, -1));
    stream.copy(third.buffer, device.buffer).fill(doubles, 0.1);
    assertHeld(stream);
    assert.equal(stream.synchronize().query(), true);
    assertSameBytes(new Uint8Array(third.buffer.arrayBuffer), data.copyWithin(1, 0));
    assertSameBytes(doubles.toArray(), new Float64Array(doubles.length).fill(0.1));
  });

  it('refuses host memory, another type and a source that does not fit', () => {
    const [stream, array] = [new CUDAStream(), new Int32Buffer(2)];
    assert.throws(() => stream.copy(array, new Int32Array(2)), {
      name: 'TypeError',
      message: /setAsync/,
    });
    assert.throws(() => stream.copy([0, 0], array), /copyIntoAsync/);
    assert.throws(() => stream.copy(array, new Uint8Buffer(2)), /must hold int32/);
    assert.throws(() => stream.copy(array, new Int32Buffer(3)), RangeError);
    assert.throws(
      () => stream.fill(null, 0),
      /array must be a CUDAArray or a CUDABuffer, but got null/,
    );
    assert.throws(() => stream.wait({}), /event must be a CUDAEvent/);
  });

  it('is seen by plain methods, from every stream that used the buffer', () => {
    const array = new Int32Buffer(6);
    for (let i = 0; i < 6; i++)
      stall(new CUDAStream(), 10 * (6 - i)).fill(array.subarray(i, i + 1), i + 1);
    assertValues(array, [1, 2, 3, 4, 5, 6]);
  });

  it('does not hold up plain methods on other buffers', () => {
    const [busy, free] = [new Int32Buffer(1), new Int32Buffer([1])];
    const stream = hold(new CUDAStream()).fill(busy, 1);
    assertValues(free.fill(2), [2]);
    assertHeld(stream);
    stream.synchronize();
  });

  it('never reads stale data after a plain write', () => {
    const stream = new CUDAStream();
    for (const bytes of [4, 4096, 70_000, 3 * MIB]) {
      const [array, copy] = [new Uint8Buffer(bytes), pinned(bytes)];
      const seen = new Uint8Array(copy.buffer.arrayBuffer);
      for (let round = 1; round < (bytes < MIB ? 1000 : 100); round++) {
        const i = round % 256;
        if (i % 2) array.fill(i);
        else array.set(new Uint8Array(bytes).fill(i));
        stream.copy(copy, array).synchronize();
        assert.deepEqual([seen[0], seen[bytes - 1]], [i, i]);
      }
    }
  });

  it('use() covers work queued on the raw handle', () => {
    const array = new Uint8Buffer(2);
    const stream = stall(new CUDAStream(), 50);
    fillBehindOurBack(stream, array, 8);
    stream.use(array);
    assertValues(array, [8, 8]);
  });

  it('finishes its work although it and the source are disposed', async () => {
    const data = noise(MIB);
    const [source, target] = [pinned(MIB), new Uint8Buffer(MIB)];
    source.set(data);
    const stream = stall(new CUDAStream(), 100).copy(target, source);
    const finished = stream.finished();
    source.buffer.dispose();
    stream.dispose();
    new Uint8Array(new PinnedMemory(MIB).arrayBuffer).fill(1);
    await finished;
    assertSameBytes(target.toArray(), data);
    assert.throws(() => stream.query(), DISPOSED);
    await assert.rejects(stream.finished(), DISPOSED);
  });

  itWithTwoDevices('waits for another device’s event, and refuses to record it', () => {
    const array = new Int32Buffer(1, { device: 1 });
    const event = new CUDAEvent({ device: 1 });
    stall(new CUDAStream({ device: 1 }), 50)
      .fill(array, 4)
      .record(event);
    const [stream, copy] = [new CUDAStream(), new Int32Buffer(1)];
    stream.wait(event).copy(copy, array);
    assertValues(copy, [4]);
    assert.throws(() => stream.record(event), /stream must be on device 1/);
    assert.throws(() => stream.fill(array, 0), /stream must be on device 1/);
  });
});

describe('the default stream', () => {
  it('is one object, which neither dispose nor a scope ends', () => {
    const stream = CUDAStream.default();
    cuda.scope(() => CUDAStream.default(0).dispose());
    assert.equal(CUDAStream.default(cuda.devices[0]), stream);
    assert.equal(stream.synchronize().disposed, false);
  });

  it('is where work with no stream goes', () => {
    const array = new Int32Buffer(1);
    const stream = new CUDAStream();
    const graph = stream.capture(() => stream.fill(array, 2));
    stall(CUDAStream.default(), 50).fill(array, 1);
    graph.launch();
    assertValues(array, [2]);
  });

  it('throws the failures of work with no stream', async () => {
    const stray = require('cudajs/jit').kernel((gpu, values) => {
      values[9] = 1;
    });
    stray(new Int32Buffer(1));
    new CUDAStream().synchronize();
    await assert.rejects(CUDAStream.default().finished(), { code: 'ERR_CUDAJS_KERNEL' });
  });

  it('is made anew after a reset', async () => {
    const output = await inChild(({ cuda }) => {
      const old = cuda.CUDAStream.default();
      cuda.devices[0].reset();
      console.log(old.disposed, cuda.CUDAStream.default().synchronize().disposed);
    });
    assert.equal(output, 'true false\n');
  });

  itWithTwoDevices('is each device’s own', () => {
    assert.equal(CUDAStream.default(1).device, 1);
    assert.notEqual(CUDAStream.default(1).handle, CUDAStream.default(0).handle);
  });
});

describe('CUDAEvent', () => {
  it('orders one stream after another', () => {
    const [array, copy, event] = [new Int32Buffer(1), new Int32Buffer(1), new CUDAEvent()];
    assert.equal(event.query(), true);
    hold(new CUDAStream()).fill(array, 3).record(event);
    new CUDAStream().wait(event).copy(copy, array);
    assertHeld(event);
    assertValues(copy, [3]);
    assert.equal(event.synchronize().query(), true);
  });

  it('measures time', async () => {
    const [start, end] = [new CUDAEvent({ timing: true }), new CUDAEvent({ timing: true })];
    assert.throws(() => end.elapsedSince(start), /must have been recorded/);
    hold(stall(new CUDAStream().record(start), 100)).record(end);
    assert.throws(() => end.elapsedSince(start), {
      code: 'CUDA_ERROR_NOT_READY',
      message: /finished\(\)/,
    });
    letGo();
    await end.finished();
    const elapsed = end.elapsedSince(start);
    assert.ok(elapsed > 90 && elapsed < 30_000, `${elapsed} ms`);
    assert.throws(() => end.elapsedSince(new CUDAEvent()), /timing: true/);
    assert.throws(() => new CUDAEvent({ timing: true, interprocess: true }), /not both/);
  });
});

describe('finished()', () => {
  it('waits for what was queued before it, and no more', async () => {
    const stream = stall(new CUDAStream(), 20);
    const finished = stream.finished();
    hold(stream);
    await finished;
    assertHeld(stream);
    await cuda.devices[0].finished();
    assert.equal(stream.query(), true);
  });

  it('lets the event loop turn in a loop whose waits all end at once', async () => {
    const stream = new CUDAStream();
    for (let round = 0; round < 20; round++) {
      let hasTurned = false;
      setImmediate(() => (hasTurned = true));
      for (let waits = 0; !hasTurned; waits++) {
        assert.ok(waits < 5000);
        await stream.finished();
      }
    }
  });

  it('leaves timers and the thread pool free', async () => {
    const gate = new CUDAEvent();
    // Made first, since the driver now and then has a new stream wait for running work.
    const followers = Array.from({ length: 16 }, () => new CUDAStream());
    const leader = hold(new CUDAStream()).record(gate);
    const waits = followers.map((stream) => stream.wait(gate).finished());
    await sleep(10);
    await fs.readFile(__filename);
    assertHeld(leader);
    await Promise.all(waits);
    assert.equal(gate.query(), true);
  });

  it('can be aborted, many at once', async () => {
    const event = new CUDAEvent();
    const stream = hold(new CUDAStream()).record(event);
    const signal = AbortSignal.timeout(10);
    const waiters = Array(8).fill([stream, event, cuda.devices[0]]).flat();
    await Promise.all(
      waiters.map((waiter) =>
        assert.rejects(waiter.finished({ signal }), { name: 'TimeoutError' }),
      ),
    );
    assertHeld(stream);
    await assert.rejects(stream.finished({ signal }), { name: 'TimeoutError' });
    await stream.finished({ signal: new AbortController().signal });
  });

  it('settles ten thousand promises while the thread blocks, allocates and frees', async () => {
    const streams = Array.from({ length: 8 }, () => stall(new CUDAStream(), 10));
    const array = new Int32Buffer(8);
    const waits = [];
    for (let i = 0; i < 10_000; i++) {
      waits.push(streams[i % 8].fill(array.subarray(i % 8, (i % 8) + 1), i).finished());
      if (i % 500 === 0) new cuda.PinnedMemory(array.toArray().length).dispose();
    }
    await Promise.all(waits);
    assert.ok(streams.every((stream) => stream.query()));
  });

  it('keeps the process alive while pending, and not afterwards', async () => {
    const output = await inChild(({ cuda, support }) =>
      support
        .stall(new cuda.CUDAStream(), 200)
        .finished()
        .then(() => console.log('done')),
    );
    assert.equal(output, 'done\n');
  });
});
