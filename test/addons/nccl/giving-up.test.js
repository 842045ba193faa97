'use strict';

const { hasLibrary, itIf } = require('../../support');
const { inRanks, startRanks } = require('./support');

const itWithNccl = itIf(hasLibrary('NCCL'), 'NCCL');

describe('a communicator of two processes', () => {
  itWithNccl('gives an error when a rank dies, even to a thread that blocks', async () => {
    const [survivor, victim] = await startRanks(async ({ cuda, assert, send, receive }) => {
      const comm = await require('cudajs/nccl').Communicator.fromEnvironment();
      const x = new cuda.Float32Buffer(2 ** 20);
      await comm.allReduce(x);
      send('ready');
      await receive();
      const failed = assert.rejects(comm.allReduce(x, { timeout: 2000 }), {
        code: /ERR_CUDAJS_(NCCL|TIMEOUT)/,
      });
      await require('node:timers/promises').setTimeout(20);
      cuda.CUDADevice.current.synchronize();
      await failed;
      assert.equal(comm.disposed, true);
      await assert.rejects(comm.allReduce(x), /ended earlier/);
      assert.equal(x.fill(2)[5], 2);
      await comm.close();
    });
    await Promise.all([survivor.receive(), victim.receive()]);
    await victim.kill();
    survivor.send('go');
    await survivor.done;
  });

  for (const way of ['a timeout', 'a signal', 'dispose']) {
    itWithNccl(`gives up on a silent rank, by ${way}`, async () => {
      const [waiter, silent] = await startRanks(
        async ({ cuda, assert, args: way, receive }) => {
          const comm = await require('cudajs/nccl').Communicator.fromEnvironment();
          const [x, y] = [new cuda.Float32Buffer(8), new cuda.Float32Buffer(8)];
          // Without this, it is the first connection that is given up.
          if (way !== 'a timeout') await comm.allReduce(x);
          if (comm.rank === 1) return receive();
          const [options, expected] = {
            'a timeout': [{ timeout: 300 }, { code: 'ERR_CUDAJS_TIMEOUT' }],
            'a signal': [{ signal: AbortSignal.timeout(300) }, { name: 'TimeoutError' }],
            dispose: [{}, { code: 'ERR_CUDAJS_DISPOSED' }],
          }[way];
          if (way === 'dispose') setTimeout(() => comm.dispose(), 300);
          await Promise.all(
            [comm.allReduce(x, options), comm.allReduce(y)].map((call) =>
              assert.rejects(call, expected),
            ),
          );
          assert.equal(x.fill(1)[0], 1);
        },
        { args: way },
      );
      await waiter.done.finally(() => silent.send('go'));
      await silent.done;
    });
  }

  itWithNccl('gives up closing when a rank never takes what was sent to it', async () => {
    const [sender, silent] = await startRanks(async ({ cuda, assert, receive }) => {
      // With these, NCCL's own buffer holds the whole message, which the system's sockets do not.
      Object.assign(process.env, { NCCL_BUFFSIZE: 2 ** 26, NCCL_P2P_NET_CHUNKSIZE: 2 ** 23 });
      const comm = await require('cudajs/nccl').Communicator.fromEnvironment({ timeout: 10_000 });
      const first = new cuda.Uint8Buffer(1);
      await (comm.rank ? comm.recv(first, 0) : comm.send(first, 1));
      // A communicator that was collected would close its sockets, and so end the wait.
      if (comm.rank === 1) return receive().then(() => comm.dispose());
      await comm.send(new cuda.Uint8Buffer(2 ** 24), 1);
      await assert.rejects(comm.close(), { code: 'ERR_CUDAJS_TIMEOUT' });
      assert.equal(comm.disposed, true);
    });
    await sender.done.finally(() => silent.send('go'));
    await silent.done;
  });

  itWithNccl('gives up on a rank that never joins', () =>
    inRanks(
      ({ assert }) =>
        assert.rejects(require('cudajs/nccl').Communicator.fromEnvironment({ timeout: 2000 }), {
          code: 'ERR_CUDAJS_TIMEOUT',
        }),
      { count: 1, worldSize: 2 },
    ),
  );

  itWithNccl('ends with its Worker', () =>
    inRanks(
      async ({ cuda, support }) => {
        const worker = support.startWorker(async ({ cuda, send }) => {
          const comm = await require('cudajs/nccl').Communicator.fromEnvironment();
          const [x, out] = [new cuda.Float32Buffer(2 ** 24), new cuda.Float32Buffer(2 ** 24)];
          for (send('busy'); ;) await comm.allReduce(x, { out });
        });
        await worker.receive();
        await worker.terminate();
        await support.until(() => (cuda.trimMemory(), cuda.memoryStats().deviceBytes === 0));
      },
      { count: 1 },
    ),
  );
});
