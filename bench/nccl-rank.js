'use strict';

// One of the two ranks of cases/nccl.js. As a program it is rank 1, and does what rank 0 asks.

const cuda = require('cudajs');
const { Communicator } = require('cudajs/nccl');
const { findOptionalLibrary } = require('../lib/native/optional-libraries');
const c = require('./baseline');

const MAX_LENGTH = 2 ** 24;

/**
 * NCCL lets ranks share a GPU if they seem to be on different hosts.
 * @param {number} rank
 */
const poseAsHost = (rank) =>
  Object.assign(process.env, {
    NCCL_HOSTID: `host${rank}`,
    NCCL_SOCKET_IFNAME: 'lo',
    NCCL_IB_DISABLE: '1',
  });

/**
 * @param {import('cudajs/nccl').UniqueId[]} ids one for cudajs, and one for C
 * @param {number} rank
 */
async function joinBoth(ids, rank) {
  const comm = await Communicator.join({ id: ids[0], rank, worldSize: 2 });
  const [x, out] = [
    new cuda.Float32Buffer(MAX_LENGTH).fill(rank + 1),
    new cuda.Float32Buffer(MAX_LENGTH),
  ];
  const stream = new cuda.CUDAStream();
  c.ncclJoin(findOptionalLibrary('NCCL'), Uint8Array.from(ids[1].bytes), rank);
  /** @type {Record<string, (length: number, count: number) => unknown>} */
  const ways = {
    async cudajs(length, count) {
      const [source, options] = [x.subarray(0, length), { out: out.subarray(0, length) }];
      for (let i = 0; i < count; i++) await comm.allReduce(source, options);
    },
    C: (length, count) => c.ncclAllReduce(out.address, x.address, length, stream.handle, count),
    async leave() {
      await comm.close();
      c.ncclLeave();
    },
  };
  return { out, ways };
}

if (require.main === module) {
  poseAsHost(1);
  /** @type {Promise<any>} */
  let turn;
  process.on('message', (/** @type {any} */ { ids, way, length, count }) => {
    turn = ids
      ? joinBoth(ids, 1)
      : turn.then(async (rank) => (await rank.ways[way](length, count), rank));
  });
}

module.exports = { MAX_LENGTH, joinBoth, poseAsHost };
