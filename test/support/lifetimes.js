'use strict';

// Lifetimes under another runtime, which may finalize inside a detach. It needs no test runner.

const assert = require('node:assert/strict');
const { setTimeout: sleep } = require('node:timers/promises');
const cuda = require('../..');

function collect() {
  if (globalThis.Bun) globalThis.Bun.gc(true);
  else require('node:vm').runInNewContext('gc')();
}

function detach(buffer) {
  try {
    return buffer.transfer();
  } catch {
    return buffer;
  }
}

async function churn(round) {
  for (const Memory of [cuda.PinnedMemory, cuda.ManagedMemory]) {
    const memory = new Memory(4096);
    const array = new cuda.Int32Buffer(memory).fill(round);
    const moved = detach(memory.arrayBuffer);
    assert.equal((await array.toArrayAsync())[9], round);
    if (round % 2) memory.dispose();
    cuda.trimMemory();
    assert.equal(new Int32Array(moved)[9], round);
  }
  const kept = cuda.scope(() => new cuda.Int32Buffer([round]).slice().subarray(0));
  assert.equal(kept[0], round);
  const handle = kept.getIpcHandle();
  kept.buffer.dispose();
  assert.throws(() => kept[0], { code: 'ERR_CUDAJS_DISPOSED' });
  assert.equal(cuda.CUDAArray.fromIpcHandle(handle)[0], round);
  handle.close();
}

async function main() {
  if (!globalThis.Bun) require('node:v8').setFlagsFromString('--expose-gc');
  for (let round = 0; round < 40; round++) await churn(round);
  // A second free would crash, and a missing one shows here. A conservative collector keeps a few.
  for (let tries = 0; ; tries++) {
    collect();
    await sleep(10);
    cuda.trimMemory();
    const { deviceBytes, pinnedBytes, managedBytes } = cuda.memoryStats();
    if (deviceBytes + pinnedBytes + managedBytes <= 3 * 4096) break;
    assert.ok(tries < 100, JSON.stringify(cuda.memoryStats()));
  }
  console.log('done');
}

main();
