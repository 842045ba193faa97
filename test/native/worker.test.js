'use strict';

const assert = require('node:assert/strict');
const { setTimeout: sleep } = require('node:timers/promises');
const cuda = require('cudajs');
const { IS_SANITIZED, assertValues, inChild, inWorker, startWorker, until } = require('../support');

describe('Workers', () => {
  it('copy side by side', () =>
    Promise.all(
      [1, 2, 3, 4].map((seed) =>
        inWorker(async ({ cuda, support, args }) => {
          const data = support.noise(5 * 2 ** 20, args);
          for (let i = 0; i < 5; i++) {
            support.assertSameBytes(await new cuda.Uint8Buffer(data).slice().toArrayAsync(), data);
          }
        }, seed),
      ),
    ));

  it('open a handle of their own process, and see its queued work', async () => {
    const { stall } = require('../support');
    const array = new cuda.Int32Buffer(3);
    const handle = array.subarray(1).getIpcHandle();
    stall(new cuda.CUDAStream(), 400).fill(array, 4);
    await inWorker(({ cuda, args }) => {
      const view = cuda.CUDAArray.fromIpcHandle(args);
      view[1] = view[0] + 1;
    }, handle);
    assertValues(array, [4, 4, 5]);
    handle.close();
  });

  it('give their memory back when terminated with promises pending', async function () {
    this.timeout(240_000);
    cuda.trimMemory();
    const before = cuda.memoryStats();
    for (let i = 0; i < (IS_SANITIZED ? 24 : 200); i++) {
      const worker = startWorker(async ({ cuda, send }) => {
        const array = new cuda.Uint8Buffer(2 ** 22);
        const registered = new cuda.RegisteredMemory(new SharedArrayBuffer(array.length));
        const stream = new cuda.CUDAStream();
        array.getIpcHandle();
        send('running');
        for (;;)
          await Promise.all([stream.copy(registered, array).finished(), array.toArrayAsync()]);
      });
      await worker.receive();
      await sleep(i % 12);
      await worker.terminate();
    }
    await until(() =>
      ['deviceBytes', 'registeredBytes', 'exportedBytes'].every(
        (key) => cuda.memoryStats()[key] <= before[key],
      ),
    );
  });

  it('cannot hold up a reset by always being busy', () =>
    inChild(async ({ cuda, support }) => {
      const workers = Array.from({ length: 6 }, () =>
        support.startWorker(({ cuda, send, assert }) => {
          const [array, host] = [new cuda.Uint8Buffer(2 ** 24), new Uint8Array(2 ** 24)];
          send('running');
          assert.throws(() => {
            for (;;) array.copyInto(host);
          }, /reset/);
        }),
      );
      await Promise.all(workers.map((worker) => worker.receive()));
      cuda.devices[0].reset();
      await Promise.all(workers.map((worker) => worker.done));
    }));

  it('get errors, not a crash, when another thread resets the device', () =>
    inChild(async ({ cuda, assert, support }) => {
      const worker = support.startWorker(({ cuda, send }) => {
        const array = new cuda.Uint8Buffer(2 ** 22);
        send('running');
        try {
          for (;;) array.toArray();
        } catch (error) {
          send(error.code);
        }
      });
      await worker.receive();
      cuda.devices[0].reset();
      assert.equal(await worker.receive(), 'ERR_CUDAJS_DISPOSED');
      await worker.done;
    }).then((output) => assert.equal(output, '')));
});
