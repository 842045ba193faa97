'use strict';

const { hasLibrary, itIf } = require('../../support');
const { inRanks, startRanks } = require('./support');

const itWithNccl = itIf(hasLibrary('NCCL'), 'NCCL');

describe('a communicator of two processes', () => {
  itWithNccl('runs each collective', () =>
    inRanks(async ({ cuda, assert }) => {
      const comm = await require('cudajs/nccl').Communicator.fromEnvironment();
      const { rank } = comm;
      assert.deepEqual([rank, comm.worldSize, comm.device], [Number(process.env.RANK), 2, 0]);
      const own = (Class = cuda.Float32Buffer) =>
        Class.from(
          rank ? [3, 2, 8, 1] : [1, 4, 2, 5],
          /64/.test(Class.name) && /nt/.test(Class.name) ? BigInt : Number,
        );
      const after = async (array, call) => (await call(array), Array.from(array.toArray(), Number));

      for (const Class of Object.values(cuda).filter(
        (each) => each.prototype instanceof cuda.CUDAArray,
      )) {
        assert.deepEqual(
          await after(own(Class), (x) => comm.broadcast(x, { root: 1 })),
          [3, 2, 8, 1],
        );
        if (/nt16|Clamped/.test(Class.name)) continue;
        assert.deepEqual(
          await after(own(Class), (x) => comm.allReduce(x)),
          [4, 6, 10, 6],
          Class.name,
        );
      }
      const results = {
        product: [3, 8, 16, 5],
        max: [3, 4, 8, 5],
        min: [1, 2, 2, 1],
        mean: [2, 3, 5, 3],
      };
      for (const [op, expected] of Object.entries(results))
        assert.deepEqual(await after(own(), (out) => comm.allReduce(own(), { op, out })), expected);
      assert.deepEqual(
        await after(own(), (x) => comm.reduce(x, { root: 1 })),
        rank ? [4, 6, 10, 6] : [1, 4, 2, 5],
      );
      assert.deepEqual(
        await after(new cuda.Float32Buffer(8), (out) => comm.allGather(own(), out)),
        [1, 4, 2, 5, 3, 2, 8, 1],
      );
      const share = (x) => x.subarray(2 * rank, 2 * rank + 2);
      assert.deepEqual(await after(own(), (x) => comm.allGather(share(x), x)), [1, 4, 8, 1]);
      assert.deepEqual(
        await after(own(), (x) => comm.reduceScatter(x, share(x))),
        rank ? [3, 2, 10, 6] : [4, 6, 2, 5],
      );
      assert.deepEqual(
        await after(own(), (x) => (rank ? comm.recv(x, 0) : comm.send(x, 1))),
        [1, 4, 2, 5],
      );
      const swap = (x) =>
        comm.group((group) => (group.send(own(), 1 - rank), group.recv(x, 1 - rank)));
      assert.deepEqual(await after(own(), swap), rank ? [1, 4, 2, 5] : [3, 2, 8, 1]);
      await comm.allReduce(new cuda.Float32Buffer(0));
      await comm.close();
      assert.equal(comm.disposed, true);
      await assert.rejects(comm.allReduce(own()), { code: 'ERR_CUDAJS_DISPOSED' });
    }),
  );

  itWithNccl('follows earlier work, keeps its arrays, and leaves the event loop free', () =>
    inRanks(async ({ cuda, assert, support }) => {
      const comm = await require('cudajs/nccl').Communicator.fromEnvironment();
      const [x, y, out] = [0, 1, 2].map(() => new cuda.Int32Buffer(2 ** 22));
      const [stream, other] = [new cuda.CUDAStream(), new cuda.CUDAStream()];
      y.fill(10);
      support.stall(stream, 200).fill(x, comm.rank + 1);
      const calls = [comm.allReduce(x), comm.allReduce(y, { out, stream: other })];
      assert.throws(() => x[0], { code: 'ERR_CUDAJS_BUSY', message: /allReduce/ });
      await assert.rejects(comm.allReduce(x), { code: 'ERR_CUDAJS_BUSY' });
      assert.throws(() => cuda.CUDADevice.current.reset(), /until its communicators have closed/);
      y.dispose();
      new cuda.Int32Buffer(2 ** 22).fill(-1);

      let ticks = 0;
      const timer = setInterval(() => ticks++, 5);
      await Promise.all([...calls, comm.close()]);
      clearInterval(timer);
      assert.ok(ticks > 10, `${ticks} ticks`);
      assert.deepEqual([x[0], x.at(-1), out[0], out.at(-1)], [3, 3, 20, 20]);
      cuda.CUDADevice.current.reset();
    }),
  );

  // Many jobs compete for the GPU and the CPUs, so that a sender is often well ahead of its receiver.
  itWithNccl('does not fail the root when another rank closes right after sending', async () => {
    const job = async ({ cuda, assert }) => {
      const comm = await require('cudajs/nccl').Communicator.fromEnvironment();
      const x = new cuda.Float32Buffer([comm.rank + 1]);
      await comm.reduce(x);
      await comm.close();
      assert.equal(x[0], comm.rank === 0 ? 3 : 2);
    };
    await Promise.all(Array.from({ length: 8 }, () => inRanks(job)));
  });

  itWithNccl('joins by an id that came as JSON, and exits without closing', async () => {
    const ranks = await startRanks(async ({ cuda, assert, send, receive, exit }) => {
      const { Communicator, createUniqueId } = require('cudajs/nccl');
      const rank = Number(process.env.RANK);
      const id = rank ? await receive() : createUniqueId();
      if (!rank) send(JSON.stringify(id));
      const comm = await Communicator.join({ id, rank, worldSize: 2 });
      const x = new cuda.Int32Buffer([rank + 1]);
      await comm.allReduce(x);
      assert.equal(x[0], 3);
      send('done');
      await receive();
      if (rank) exit();
    });
    ranks[1].send(await ranks[0].receive());
    await Promise.all(ranks.map((rank) => rank.receive()));
    await Promise.all(ranks.map((rank) => (rank.send('go'), rank.done)));
  });
});
