'use strict';

const assert = require('node:assert/strict');
const cuda = require('cudajs');
const {
  DISPOSED,
  MIB,
  assertHeld,
  assertValues,
  fillBehindOurBack,
  hold,
  inChild,
  until,
} = require('../support');
const { isPending, publish, useChannels } = require('./support');

const { CUDAStream, Int32Buffer, createChannel, openChannel } = cuda;

describe('a channel', () => {
  const { create, open } = useChannels();

  it('carries each frame in order, with its meta as it was, until it is closed', async () => {
    const channel = await create({ type: 'float16', length: 3 });
    const reader = await openChannel(channel.name);
    for (const end of [channel, reader])
      assert.deepEqual(
        [end.name, end.dtype, end.length, end.device],
        [channel.name, 'float16', 3, 0],
      );
    const writing = (async () => {
      const meta = { text: 'é\n' };
      for (meta.i = 0; meta.i < 10; meta.i++) await publish(channel, meta.i, { meta });
      await channel.close();
    })();
    const seen = [];
    for await (const { array, sequence, meta } of reader) {
      assert.ok(array instanceof cuda.Float16Buffer);
      seen.push([sequence, meta, ...array]);
    }
    await writing;
    assert.deepEqual(
      seen,
      Array.from({ length: 10 }, (_, i) => [i, { text: 'é\n', i }, i, i, i]),
    );
    assert.ok(reader.disposed && channel.disposed);
  });

  it('starts with zeros', async () => {
    assertValues((await (await create()).acquire()).array, [0, 0, 0, 0]);
  });

  it('announces a frame once its work is done, and not before earlier frames', async () => {
    const channel = await create();
    const reader = await open(channel);
    const [first, second] = [await channel.acquire(), await channel.acquire()];
    const stream = hold(new CUDAStream());
    fillBehindOurBack(stream, first.array, 1);
    first.publish({ stream });
    second.publish();
    const next = reader.next();
    assert.ok(await isPending(next));
    assertHeld(stream);
    assertValues((await next).array, Array(4).fill(0x01010101));
    assert.equal((await reader.next()).sequence, 1);
  });

  it('keeps a slot from the writer until the reader’s queued work is done', async () => {
    for (const letGoOf of [(frame) => frame.dispose(), (frame, reader) => reader.end.close()]) {
      const channel = await create({ slots: 1 });
      const reader = await open(channel);
      await publish(channel, 5);
      const [frame, copy] = [await reader.next(), new Int32Buffer(4)];
      const acquired = channel.acquire();
      const stream = hold(new CUDAStream()).copy(copy, frame.array);
      letGoOf(frame, reader);
      assert.ok(await isPending(acquired));
      assertHeld(stream);
      (await acquired).array.fill(6);
      assertValues(copy, [5, 5, 5, 5]);
    }
  });

  it('waits for promised copies at both ends', async () => {
    const channel = await create({ slots: 1, length: 8 * MIB });
    const reader = await open(channel);
    const written = await channel.acquire();
    written.array.setAsync(new Int32Array(channel.length).fill(1));
    written.publish();
    const frame = await reader.next();
    const copy = frame.array.toArrayAsync();
    frame.dispose();
    await publish(channel, 2);
    assert.ok((await copy).every((value) => value === 1));
  });

  it('ends every view of a frame that has been handed on', async () => {
    const channel = await create();
    const reader = await open(channel);
    const viewsOf = ({ array }) => [array, array.subarray(1), new cuda.Uint8Buffer(array.buffer)];
    const written = await channel.acquire();
    const views = viewsOf(written);
    assert.throws(() => written.array.getIpcHandle(), /frame cannot be exported/);
    written.publish();
    const read = await reader.next();
    views.push(...viewsOf(read));
    await publish(channel, 1);
    await reader.next();
    const unpublished = await channel.acquire();
    channel.dispose();
    for (const view of [...views, unpublished.array]) assert.throws(() => view.fill(1), DISPOSED);
    for (const frame of [written, unpublished]) assert.throws(() => frame.publish(), DISPOSED);
    assert.ok(written.disposed && read.disposed);
    await assert.rejects(channel.acquire(), DISPOSED);
  });

  it('takes back a frame that is disposed, unseen', async () => {
    const channel = await create({ slots: 1 });
    const reader = await open(channel);
    (await channel.acquire()).dispose();
    await publish(channel, 3);
    const { sequence, array } = await reader.next();
    assert.deepEqual([sequence, array[0]], [0, 3]);
  });

  it('runs with no reader, and starts a late one at the newest frame', async () => {
    const channel = await create({ slots: 2 });
    for (let i = 0; i < 7; i++) await publish(channel, i);
    // This takes the slot of frame 5, whether or not frame 6 has been announced yet.
    (await channel.acquire()).dispose();
    const joined = channel.waitForReaders(1);
    assert.ok(await isPending(joined));
    const reader = await open(channel);
    await joined;
    await publish(channel, 7);
    assert.deepEqual([(await reader.next()).array[0], (await reader.next()).array[0]], [6, 7]);
    await reader.end.close();
    await until(() => channel.readers === 0);
  });

  it('lets a viewer skip frames without holding up the writer, and gives it the last', async () => {
    const channel = await create({ slots: 2 });
    const viewer = await open(channel, { latest: true });
    await publish(channel, 0);
    const first = await viewer.next();
    for (let i = 1; i <= 20; i++) await publish(channel, i);
    await channel.close();
    assert.equal(first.array[0], 0);
    const last = await viewer.next();
    assert.deepEqual([last.sequence, last.array[0]], [20, 20]);
    assert.equal(await viewer.next(), undefined);
  });

  it('can be given up on, and ends what waits when it is closed', async () => {
    const channel = await create({ slots: 1 });
    const controller = new AbortController();
    const { signal } = controller;
    const [aborted, closed] = [await open(channel, { signal }), await open(channel)];
    const frame = await channel.acquire();
    const waits = [
      channel.acquire({ signal }),
      channel.waitForReaders(9, { signal }),
      aborted.next(),
    ];
    controller.abort();
    await Promise.all(waits.map((wait) => assert.rejects(wait, { name: 'AbortError' })));
    await assert.rejects(openChannel(channel.name, { signal }), { name: 'AbortError' });

    const step = closed.next();
    closed.end.dispose();
    assert.equal(await step, undefined);
    await until(() => channel.readers === 0);
    frame.dispose();
    await channel.acquire();
    await Promise.all([assert.rejects(channel.acquire(), DISPOSED), channel.close()]);
  });

  it('gives back its memory', () =>
    inChild(async ({ cuda, assert }) => {
      const held = () => [cuda.memoryStats().deviceBytes, cuda.memoryStats().importedBytes];
      const channel = await cuda.createChannel({ type: 'int32', length: 2 ** 20, slots: 2 });
      const reader = await cuda.openChannel(channel.name);
      assert.deepEqual(held(), [2 ** 23, 2 ** 23]);
      (await channel.acquire()).publish();
      await reader[Symbol.asyncIterator]().next();
      await Promise.all([reader.close(), channel.close()]);
      assert.deepEqual(held(), [0, 0]);
    }));

  it('refuses bad arguments, and keeps the frame', async () => {
    for (const [options, message] of [
      [{ type: Int32Array }, /type must be a class such as Float32Buffer/],
      [{ type: 'int' }, /type must be one of/],
      [{ length: 0 }, /length must be an integer from 1/],
      [{ slots: 65 }, /slots must be an integer from 1 to 64/],
      [{ name: 'é'.repeat(41) }, /name must be 1 to 80 bytes/],
      [{ name: 'a\0' }, /none of them zero/],
      [{ size: 1 }, /options has no 'size'/],
      [{ length: 2 ** 40 }, { code: 'CUDA_ERROR_OUT_OF_MEMORY' }],
    ])
      await assert.rejects(create(options), message);
    await assert.rejects(createChannel(), /type must be/);
    await assert.rejects(openChannel('nothing of the kind'), /No channel is named/);

    const channel = await create();
    await assert.rejects(create({ name: channel.name }), /already open/);
    await assert.rejects(openChannel(channel.name, { latest: 1 }), /latest must be true or false/);
    const frame = await channel.acquire();
    assert.throws(() => frame.publish({ meta: () => {} }), /meta must be a value that JSON can/);
    assert.throws(() => frame.publish({ meta: 'x'.repeat(2 ** 16) }), /at most 65536 bytes/);
    assert.throws(() => frame.publish({ stream: 1 }), /stream must be a CUDAStream/);
    assert.throws(() => new CUDAStream().capture(() => frame.publish()), /inside capture/);
    assert.throws(() => new frame.constructor(), /comes from acquire/);
    const meta = 'x'.repeat(2 ** 16 - 2);
    frame.publish({ meta });
    assert.equal((await (await open(channel)).next()).meta, meta);
  });
});
