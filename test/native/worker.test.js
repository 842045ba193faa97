'use strict';

const assert = require('node:assert/strict');
const cuda = require('cudajs');
const { assertValues, inChild, inWorker } = require('../support');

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
