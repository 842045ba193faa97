'use strict';

const { once } = require('node:events');
const net = require('node:net');
const { startChild } = require('../../support');

async function freePort() {
  const server = net.createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** Starts processes as a launcher would. NCCL lets ranks share a GPU if they seem to be on different hosts. */
async function startRanks(fn, { count = 2, worldSize = count, args } = {}) {
  const shared = {
    WORLD_SIZE: worldSize,
    MASTER_ADDR: '127.0.0.1',
    MASTER_PORT: await freePort(),
    NCCL_SOCKET_IFNAME: 'lo',
    NCCL_IB_DISABLE: 1,
  };
  return Array.from({ length: count }, (_, rank) =>
    startChild(fn, { args, env: { ...shared, RANK: rank, NCCL_HOSTID: `host${rank}` } }),
  );
}

const inRanks = async (fn, options) =>
  Promise.all((await startRanks(fn, options)).map(({ done }) => done));

module.exports = { freePort, inRanks, startRanks };
