'use strict';

const assert = require('node:assert/strict');
const cuda = require('cudajs');
const { assertValues, inChild, itOnEmulator, startChild, startWorker } = require('../support');
const { isPending, publish, useChannels } = require('./support');

const BROKEN = { code: 'ERR_CUDAJS_CHANNEL', message: /process \d+ ended without closing it/ };

async function takeOneAndStay({ cuda, args, send }) {
  const reader = await cuda.openChannel(args);
  await reader[Symbol.asyncIterator]().next();
  send('holding');
}

describe('a channel between processes', () => {
  const { create, open } = useChannels();

  it('tears no frame, for readers of both kinds that only queue their work', async () => {
    const [length, frames] = [2 ** 16, 60];
    const channel = await create({ length });
    async function read({ cuda, assert, support, args: { name, latest, frames } }) {
      const [stream, copies] = [new cuda.CUDAStream(), []];
      for await (const { array, meta } of await cuda.openChannel(name, { latest })) {
        const copy = cuda.Int32Buffer.allocUnsafe(array.length);
        support.stall(stream, meta % 4).copy(copy, array);
        copies.push([meta, copy]);
      }
      for (const [meta, copy] of copies) assert.ok(copy.toArray().every((value) => value === meta));
      const order = copies.map(([meta]) => meta);
      assert.ok(order.every((meta, i) => (latest ? meta > (order[i - 1] ?? -1) : meta === i)));
      assert.equal(order.at(-1), frames - 1);
    }
    const readers = Promise.all(
      [false, false, true].map((latest) =>
        inChild(read, { args: { name: channel.name, latest, frames } }),
      ),
    );
    await Promise.race([channel.waitForReaders(3), readers]);
    const stream = new cuda.CUDAStream();
    for (let i = 0; i < frames; i++) {
      const frame = await channel.acquire();
      stream.fill(frame.array.subarray(0, length / 2), i).fill(frame.array.subarray(length / 2), i);
      frame.publish({ meta: i });
    }
    await channel.close();
    await readers;
  });

  it('goes on when a reader is killed, or its Worker terminated', async () => {
    const channel = await create({ slots: 1 });
    await publish(channel, 1);
    const child = startChild(takeOneAndStay, { args: channel.name });
    const worker = startWorker(takeOneAndStay, channel.name);
    await Promise.all([child.receive(), worker.receive()]);
    const acquired = channel.acquire();
    await worker.terminate();
    assert.ok(await isPending(acquired));
    await child.kill();
    assertValues((await acquired).array, [1, 1, 1, 1]);
    assert.equal(channel.readers, 0);
  });

  it('outlives a writer that is killed, says so, and frees the name', async () => {
    const writer = startChild(async ({ cuda, send }) => {
      const channel = await cuda.createChannel({ type: 'int32', length: 2 });
      send(channel.name);
      const frame = await channel.acquire();
      frame.array.fill(7);
      frame.publish();
    });
    const name = await writer.receive();
    const reader = await open({ name });
    const frame = await reader.next();
    await writer.kill();
    assertValues(frame.array, [7, 7]);
    await assert.rejects(reader.next(), BROKEN);
    assert.equal((await open(await create({ name }))).end.length, 4);
  });

  it('delivers what a writer published before it closed and exited', async () => {
    const writer = startChild(async ({ cuda, send, exit }) => {
      const { publish } = require('./test/channel/support');
      const channel = await cuda.createChannel({ type: 'int32', length: 1 });
      send(channel.name);
      await channel.waitForReaders(1);
      for (const value of [1, 2, 3]) await publish(channel, value);
      await channel.close();
      exit();
    });
    const { end } = await open({ name: await writer.receive() });
    await writer.done;
    const seen = [];
    for await (const { array } of end) seen.push(array[0]);
    assert.deepEqual(seen, [1, 2, 3]);
  });

  it('tells both ends of a kernel’s fault, and publishes nothing', async () => {
    const writer = startChild(async ({ cuda, assert, support, send }) => {
      const crash = cuda.compile('__global__ void crash(int *x) { __trap(); }').kernel('crash');
      const channel = await cuda.createChannel({ type: 'int32', length: 1, slots: 1 });
      send(channel.name);
      await channel.waitForReaders(1);
      const frame = await channel.acquire();
      crash.launch({ threads: 1, stream: support.hold(new cuda.CUDAStream()) }, frame.array);
      frame.publish();
      support.letGo();
      await assert.rejects(channel.acquire(), { fatal: true });
      await assert.rejects(channel.close(), { fatal: true });
    });
    const reader = await open({ name: await writer.receive() });
    await assert.rejects(reader.next(), /failed in process \d+: .*CUDA_ERROR/);
    await writer.done;
  });

  itOnEmulator('is found by its device’s UUID', async () => {
    const channel = await create({ device: 1 });
    await publish(channel, 4);
    const read = async ({ cuda, args }) => {
      const reader = await cuda.openChannel(args).catch((error) => console.log(error.message));
      for await (const { array } of reader ?? []) return console.log(array.device, array[0]);
    };
    const seeing = (CUDA_VISIBLE_DEVICES) =>
      inChild(read, { args: channel.name, env: { CUDA_VISIBLE_DEVICES, FORCE_COLOR: '0' } });
    assert.equal(await seeing('1'), '0 4\n');
    assert.match(await seeing('0'), /channel is for device .* cannot see/);
  });

  it('ends with a reset, and leaves no descriptor behind', () =>
    inChild(async ({ cuda, assert }) => {
      const descriptors = () => require('node:fs').readdirSync('/proc/self/fd').length;
      const counts = [];
      for (let round = 0; round < 3; round++) {
        const channel = await cuda.createChannel({ type: 'int32', length: 1 });
        const reader = await cuda.openChannel(channel.name);
        const frame = await channel.acquire();
        cuda.devices[0].reset();
        frame.publish();
        await assert.rejects(reader[Symbol.asyncIterator]().next(), /was reset/);
        await assert.rejects(channel.close(), /was reset/);
        await reader.close();
        cuda.trimMemory();
        counts.push(descriptors());
      }
      assert.equal(counts[2], counts[1]);
    }));
});
