'use strict';

const { setTimeout: sleep } = require('node:timers/promises');
const cuda = require('cudajs');
const { IS_SANITIZED, startWorker, until } = require('../support');

describe('Workers', () => {
  it('give their memory back when terminated with promises pending', async function () {
    this.timeout(240_000);
    // This makes the context, so that the Workers need not.
    new cuda.Uint8Buffer(1).dispose();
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
});
