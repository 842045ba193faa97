'use strict';

const assert = require('node:assert/strict');
const { getEventListeners } = require('node:events');
const fs = require('node:fs');
const { Readable } = require('node:stream');
const cuda = require('cudajs');
const { openSocket } = require('../../lib/channel/wire');
const { addon } = require('../../lib/native/addon');
const { DISPOSED, hold, letGo, startChild, until } = require('../support');
const { isPending, publish, useChannels } = require('./support');

/** Together they are more than a socket holds. */
const LARGE_METAS = Array.from({ length: 16 }, (_, i) => String(i).padEnd(60_000, '.'));

/** Stops a child for the length of `fn`. */
async function whileStopped({ pid }, fn) {
  process.kill(pid, 'SIGSTOP');
  try {
    await until(() => /^State:\s+T/m.test(fs.readFileSync(`/proc/${pid}/status`, 'utf8')));
    return await fn();
  } finally {
    process.kill(pid, 'SIGCONT');
  }
}

async function readAll({ cuda, args, send }) {
  const reader = await cuda.openChannel(args);
  send('joined');
  const seen = [];
  try {
    for await (const { array, meta } of reader) seen.push([array[0], parseInt(meta), meta.length]);
  } catch (error) {
    seen.push(error.code);
  }
  send(seen);
}

describe('a channel with a stopped peer', () => {
  const { create, open } = useChannels();
  const EVERY_FRAME = LARGE_METAS.map((meta, i) => [i, i, meta.length]);

  async function withStoppedReader(fn) {
    const channel = await create({ slots: LARGE_METAS.length });
    const reader = startChild(readAll, { args: channel.name });
    await reader.receive();
    await whileStopped(reader, async () => {
      for (const [i, meta] of LARGE_METAS.entries()) await publish(channel, i, { meta });
      await fn(channel);
    });
    assert.deepEqual(await reader.receive(), EVERY_FRAME);
    await reader.done;
  }

  it('closes, and the reader still gets every frame when it goes on', () =>
    withStoppedReader((channel) => channel.close()));

  it('stops waiting to close at a signal', () =>
    withStoppedReader(async (channel) => {
      const controller = new AbortController();
      const closed = channel.close({ signal: controller.signal });
      controller.abort(new Error('enough'));
      await assert.rejects(closed, /enough/);
      assert.ok(channel.disposed);
    }));

  it('lets the writer’s process end, and the reader is told what it missed', async () => {
    const writer = startChild(async ({ cuda, send, receive }) => {
      const { publish } = require('./test/channel/support');
      const channel = await cuda.createChannel({ type: 'int32', length: 1, slots: 16 });
      send(channel.name);
      for (const [i, meta] of (await receive()).entries()) await publish(channel, i, { meta });
      await channel.close();
    });
    const reader = startChild(readAll, { args: await writer.receive() });
    await reader.receive();
    await whileStopped(reader, () => (writer.send(LARGE_METAS), writer.done));
    const seen = await reader.receive();
    assert.deepEqual(seen, [...EVERY_FRAME.slice(0, seen.length - 1), 'ERR_CUDAJS_CHANNEL']);
    await reader.done;
  });

  it('has readers wait their turn while the writer accepts none', async () => {
    const writer = startChild(async ({ cuda, send, receive }) => {
      const channel = await cuda.createChannel({ type: 'int32', length: 1 });
      send(channel.name);
      await receive();
      await channel.close();
    });
    const name = await writer.receive();
    const { opening } = await whileStopped(writer, async () => {
      // A connection stays in the writer's queue even when it has been closed.
      assert.throws(() => {
        for (;;) addon().closeDescriptor(openSocket(name, false));
      }, /EAGAIN/);
      const controller = new AbortController();
      const [abandoned, opening] = [open({ name }, { signal: controller.signal }), open({ name })];
      assert.ok(await isPending(opening));
      controller.abort();
      await assert.rejects(abandoned, { name: 'AbortError' });
      return { opening };
    });
    assert.equal((await opening).end.length, 1);
    writer.send('done');
    await writer.done;
  });
});

describe('a channel’s ends', () => {
  const { create, open } = useChannels();

  it('take a burst of readers', async () => {
    const channel = await create({ slots: 1 });
    await Promise.all(Array.from({ length: 520 }, () => open(channel)));
    assert.equal(channel.readers, 520);
  });

  it('close at a signal that has aborted, and leave no listener on one that has not', async () => {
    const channel = await create();
    const [first, second] = [await open(channel), await open(channel)];
    const { signal } = new AbortController();
    await assert.rejects(first.end.close({ signal: 1 }), /signal must be an AbortSignal/);
    assert.ok(!first.end.disposed);
    await assert.rejects(first.end.close({ signal: AbortSignal.abort() }), { name: 'AbortError' });
    assert.ok(first.end.disposed);
    await Promise.all([second.end.close({ signal }), channel.close({ signal })]);
    assert.deepEqual(getEventListeners(signal, 'abort'), []);
    await channel.close('SIGINT');
  });

  it('stop waiting for the reader’s own queued work at a signal', async () => {
    const channel = await create();
    const reader = await open(channel);
    await publish(channel, 1);
    const [{ array }, copy] = [await reader.next(), new cuda.Int32Buffer(4)];
    hold(new cuda.CUDAStream()).copy(copy, array);
    const controller = new AbortController();
    const closed = reader.end.close({ signal: controller.signal });
    controller.abort();
    await assert.rejects(closed, { name: 'AbortError' });
    letGo();
    assert.deepEqual([...copy], [1, 1, 1, 1]);
  });

  it('have to agree on a type, if the reader names one', async () => {
    const channel = await create();
    assert.equal((await open(channel, { type: cuda.Int32Buffer })).end.dtype, 'int32');
    await assert.rejects(open(channel, { type: 'float32' }), {
      name: 'TypeError',
      message: /type must be int32, which the channel .* carries, but got float32/,
    });
    await until(() => channel.readers === 1);
  });
});

describe('a reader without autoDispose', () => {
  const { create, open } = useChannels();

  it('gives a stream frames that last until they are disposed', async () => {
    const channel = await create();
    const { end } = await open(channel, { autoDispose: false });
    const writing = (async () => {
      for (let i = 0; i < 10; i++) await publish(channel, i);
      await channel.close();
    })();
    const seen = [];
    for await (const frame of Readable.from(end, { highWaterMark: 16 })) {
      await new Promise(setImmediate);
      seen.push(frame.array[0]);
      frame.dispose();
    }
    await writing;
    assert.deepEqual(seen, [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]);
    assert.ok(end.disposed);
  });

  it('holds the writer back, and keeps its frames past the channel’s end', async () => {
    const channel = await create({ slots: 2 });
    const reader = await open(channel, { autoDispose: false });
    for (const value of [1, 2]) await publish(channel, value);
    const frames = [await reader.next(), await reader.next()];
    const third = publish(channel, 3);
    assert.ok(await isPending(third));
    frames.shift().dispose();
    await third;
    await channel.close();
    frames.push(await reader.next());
    assert.equal(await reader.next(), undefined);
    assert.deepEqual([frames[0].array[0], frames[1].array[0]], [2, 3]);
    await reader.end.close();
    assert.throws(() => frames[0].array[0], DISPOSED);
  });

  it('gives every frame back when its stream is destroyed', async () => {
    const channel = await create({ slots: 2 });
    const { end } = await open(channel, { autoDispose: false });
    for (const value of [1, 2]) await publish(channel, value);
    const stream = Readable.from(end, { highWaterMark: 16 });
    stream.read(0);
    await until(() => stream.readableLength === 2);
    stream.destroy();
    await until(() => channel.readers === 0);
    assert.ok(end.disposed);
  });
});
