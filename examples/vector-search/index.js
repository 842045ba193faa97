'use strict';

// Serves searches over half-precision rows on loopback, and puts itself under load:
// node examples/vector-search [ROWS] [REQUESTS]

const assert = require('node:assert/strict');
const { once } = require('node:events');
const { monitorEventLoopDelay } = require('node:perf_hooks');
const { Float16Buffer, memoryStats } = require('cudajs');
const { createServer } = require('./server');

const WIDTH = 128;
const CLIENTS = 16;
const [count = 200_000, requests = 2000] = process.argv.slice(2).map(Number);

async function main() {
  // Every row has the same length, so each is its own best match.
  const values = new Float32Array(count * WIDTH).map(() => (Math.random() < 0.5 ? -0.25 : 0.25));
  const server = createServer(new Float16Buffer(values), WIDTH).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const url = `http://127.0.0.1:${/** @type {import('node:net').AddressInfo} */ (server.address()).port}`;

  async function ask() {
    const row = Math.floor(Math.random() * count);
    const body = JSON.stringify([...values.subarray(row * WIDTH, (row + 1) * WIDTH)]);
    const [best] = /** @type {object[]} */ (
      await (await fetch(url, { method: 'POST', body })).json()
    );
    assert.deepEqual(best, { row, score: WIDTH / 16 });
  }
  await ask();
  assert.equal((await fetch(url, { method: 'POST', body: '[1]' })).status, 400);

  const before = memoryStats().deviceBytes;
  const delay = monitorEventLoopDelay({ resolution: 1 });
  delay.enable();
  let left = requests;
  await Promise.all(
    Array.from({ length: CLIENTS }, async () => {
      while (left-- > 0) await ask();
    }),
  );
  server.close();

  assert.equal(memoryStats().deviceBytes, before);
  console.log(
    `${requests} searches of ${count} rows were right, in a steady ${before} bytes of the GPU`,
  );
  console.log(
    `The event loop's delay at the 99th percentile: ${(delay.percentile(99) / 1e6).toFixed(1)} ms`,
  );
}

main();
