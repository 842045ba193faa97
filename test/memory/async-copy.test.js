'use strict';

const assert = require('node:assert/strict');
const { setImmediate: nextTurn } = require('node:timers/promises');
const cuda = require('cudajs');
const {
  DISPOSED,
  MIB,
  assertHeld,
  assertSameBytes,
  assertValues,
  hold,
  noise,
  stall,
} = require('../support');

const { CUDAStream, Float64Buffer, Int32Buffer, PinnedMemory, Uint8Buffer } = cuda;
const BUSY = { name: 'TypeError', code: 'ERR_CUDAJS_BUSY' };

describe('promised copies', () => {
  it('move every size both ways', async () => {
    for (const bytes of [0, 1, MIB + 1, 50 * MIB + 7]) {
      const data = noise(bytes, bytes);
      for (const array of [new Uint8Buffer(bytes), new Uint8Buffer(new PinnedMemory(bytes))]) {
        await array.setAsync(data);
        assertSameBytes(await array.toArrayAsync(), data);
        array.buffer.dispose();
      }
    }
  });

  it('convert, from the host and from the device', async () => {
    const values = Array.from({ length: 100_000 }, (_, i) => i + 0.5);
    const array = new Int32Buffer(values.length + 1);
    const expected = [0, ...values.map(Math.floor)];
    for (const source of [values, new Float64Array(values), new Float64Buffer(values)]) {
      await array.fill(0).setAsync(source, 1, {});
      assertValues(array, expected);
    }
    const target = new Float64Array(array.length);
    assert.equal(await array.copyIntoAsync(target), array);
    assert.deepEqual([...target], expected);
  });

  it('let the event loop turn while they run', async () => {
    const array = new Uint8Buffer(256 * MIB);
    let turns = 0;
    let settled = false;
    const copy = array.toArrayAsync().finally(() => (settled = true));
    for (; !settled; turns++) await nextTurn();
    await copy;
    assert.ok(turns > 3, `${turns} turns`);
    array.dispose();
  });

  it('follow earlier work on the buffer, without blocking', async () => {
    const [source, target] = [new Int32Buffer(4), new Int32Buffer(4)];
    const stream = hold(new CUDAStream()).fill(source, 5);
    const copies = Promise.all([source.toArrayAsync(), target.setAsync(source)]);
    await nextTurn();
    assertHeld(stream);
    assert.deepEqual([...(await copies)[0]], [5, 5, 5, 5]);
    assertValues(target, [5, 5, 5, 5]);
  });

  it('follow the stream that they are given', async () => {
    const array = new Int32Buffer(1);
    const stream = stall(new CUDAStream(), 100);
    await array.setAsync([1], { stream });
    assert.equal(stream.query(), true);
  });

  it('make a conflicting use of their range throw', async () => {
    const array = new Int32Buffer(8);
    const writing = array.setAsync([1, 2], 2);
    assert.throws(() => array[3], BUSY);
    assert.throws(() => new CUDAStream().fill(new Uint8Buffer(array.buffer), 0), BUSY);
    await assert.rejects(array.toArrayAsync(), BUSY);
    array.fill(9, 4);
    await writing;

    const reading = array.toArrayAsync();
    assert.equal(array[3], 2);
    assert.throws(() => (array[0] = 1), BUSY);
    assert.deepEqual([...(await reading)], [0, 0, 1, 2, 9, 9, 9, 9]);
  });

  it('complete although the array is disposed meanwhile', async () => {
    const data = noise(3 * MIB);
    const array = new Uint8Buffer(data);
    const copy = array.toArrayAsync();
    array.dispose();
    new Uint8Buffer(data.length).fill(1);
    assertSameBytes(await copy, data);
    await assert.rejects(array.toArrayAsync(), DISPOSED);
  });

  it('reject when the host array is transferred away', async () => {
    const array = new Uint8Buffer(8 * MIB);
    for (const method of ['setAsync', 'copyIntoAsync']) {
      for (const host of [new Uint8Array(array.length), new Int16Array(array.length)]) {
        const copy = array[method](host);
        structuredClone(host, { transfer: [host.buffer] });
        await assert.rejects(copy, /detached or shrunk/);
      }
    }
    assert.equal(array[0], 0);
  });

  it('can be aborted before, while waiting and while moving', async () => {
    const array = new Uint8Buffer(256 * MIB);
    const reason = new Error('enough');
    await assert.rejects(array.toArrayAsync({ signal: AbortSignal.abort(reason) }), reason);

    const stream = hold(new CUDAStream());
    await assert.rejects(array.toArrayAsync({ stream, signal: AbortSignal.timeout(10) }), {
      name: 'TimeoutError',
    });
    assertHeld(stream);
    await stream.finished();

    const controller = new AbortController();
    const copy = array.setAsync(new Uint8Array(array.length).fill(1), {
      signal: controller.signal,
    });
    await nextTurn();
    controller.abort(reason);
    await assert.rejects(copy, reason);
    assertSameBytes(array.fill(2).toArray(), new Uint8Array(array.length).fill(2));
    array.dispose();
  });

  it('fill a large new array on a thread, which stops for a signal or a Worker’s end', async () => {
    const bytes = noise(24 * MIB + 3);
    const array = new cuda.Uint8Buffer(bytes);
    for (const delay of [0, 1, 3]) {
      const signal = AbortSignal.timeout(delay);
      const values = await array.toArrayAsync({ signal }).catch((error) => {
        assert.equal(error, signal.reason);
        globalThis.gc();
        return array.toArrayAsync();
      });
      assertSameBytes(values, bytes);
    }
    const worker = require('../support').startWorker(async ({ cuda, send }) => {
      const large = new cuda.Uint8Buffer(2 ** 26);
      for (send('reading'); ;) await large.toArrayAsync();
    });
    await worker.receive();
    await require('node:timers/promises').setTimeout(5);
    await worker.terminate();
    assertSameBytes(await array.toArrayAsync(), bytes);
  });

  it('run many at once, beside blocking ones', async () => {
    const inputs = Array.from({ length: 40 }, (_, i) => noise(3 * MIB + i, i + 1));
    const copies = inputs.map(async (data) => {
      const array = new Uint8Buffer(data.length);
      await array.setAsync(data);
      assertSameBytes(array.toArray(), data);
      assertSameBytes(await array.toArrayAsync(), data);
    });
    await Promise.all(copies);
  });

  it('reject, rather than throw, for bad arguments', async () => {
    const array = new Int32Buffer(2);
    await assert.rejects(array.setAsync([1, 2, 3]), RangeError);
    await assert.rejects(array.setAsync(new BigInt64Array(1)), TypeError);
    await assert.rejects(array.toArrayAsync({ stream: 0 }), /stream must be a CUDAStream/);
    await assert.rejects(array.toArrayAsync({ signal: {} }), /signal must be an AbortSignal/);
    await assert.rejects(array.copyIntoAsync(null), /target must be/);
  });
});
