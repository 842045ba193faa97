'use strict';

// npm run soak -- [OPERATIONS]. Workers and child processes use the library at random and check
// every result. What the process holds must end where it began.

const assert = require('node:assert/strict');
const fs = require('node:fs');
const { setTimeout: sleep } = require('node:timers/promises');
const cuda = require('cudajs');
const { MIB, assertSameBytes, collect, noise, startChild, startWorker } = require('./support');

const [WORKERS, CHILDREN] = [8, 2];
const OPERATIONS = Number(process.argv[2] ?? 1_000_000);
const returnFreedMemory = require('koffi').load('libc.so.6').func('int malloc_trim(size_t)');
/** The runtime's heap and the C library's arenas vary by this much. */
const RESIDENT_SLACK = 64 * MIB;

async function work({ cuda, assert, support, args: { seed, steps, handle } }) {
  const model = new (require(`${support.ROOT}/test/support/model`).Model)(seed);
  for (let i = 1; i <= steps; i++) {
    await model.step();
    if (i % 1000 > 0 && i < steps) continue;
    const own = cuda.CUDAArray.fromIpcHandle(handle);
    assert.equal(own[0], seed);
    own.fill(i, 1).dispose();
  }
  model.finish();
}

async function round(operations) {
  const steps = Math.ceil(operations / (WORKERS + CHILDREN));
  const large = new cuda.Int32Buffer(2 ** 30 + MIB);
  const straddling = large.subarray(2 ** 30 - MIB / 2, 2 ** 30 + MIB / 2);
  const data = new Int32Array(noise(straddling.byteLength).buffer);
  straddling.set(data);

  // Each member writes past the 4 GiB mark.
  const parts = Array.from({ length: WORKERS + CHILDREN }, (_, i) =>
    large
      .subarray(-2 * (i + 1))
      .subarray(0, 2)
      .fill(i + 1),
  );
  const handles = parts.map((part) => part.getIpcHandle());
  await Promise.all(
    handles.map(async (handle, i) => {
      const args = { seed: i + 1, steps, handle };
      if (i < CHILDREN) await startChild(work, { args, timeout: 0 }).done;
      else await startWorker(work, args).done;
    }),
  );
  parts.forEach((part, i) => assert.deepEqual([...part], [i + 1, steps]));
  assertSameBytes(straddling.toArray(), data);
  for (const resource of [...handles, large]) resource.dispose();
}

async function measure() {
  await collect();
  cuda.trimMemory();
  await sleep(500);
  returnFreedMemory(0);
  const { stagingBytes, ...stats } = cuda.memoryStats();
  const { free, total } = cuda.devices[0].memoryInfo();
  const count = (name) => fs.readdirSync(`/proc/self/${name}`).length;
  return {
    held: Object.values(stats).reduce((a, b) => a + b),
    device: total - free,
    staging: stagingBytes,
    resident: process.memoryUsage.rss(),
    threads: count('task'),
    descriptors: count('fd'),
  };
}

async function fillStaging() {
  const array = new cuda.Uint8Buffer(64 * MIB);
  let isBusy = true;
  const copies = Promise.all(Array.from({ length: 16 }, () => array.toArrayAsync())).finally(
    () => (isBusy = false),
  );
  while (isBusy && cuda.memoryStats().stagingBytes < 64 * MIB) {
    array.toArray();
    await sleep(5);
  }
  await copies;
}

async function main() {
  // Helper threads, staging slots and the driver's own pools are made once, and kept.
  await fillStaging();
  await round(OPERATIONS / 20);
  const before = await measure();
  const start = performance.now();
  await round(OPERATIONS);
  const seconds = (performance.now() - start) / 1000;
  const after = await measure();
  console.table({ before, after });

  const slack = { resident: RESIDENT_SLACK };
  for (const key of Object.keys(before))
    assert.ok(after[key] <= before[key] + (slack[key] ?? 0), `${key} grew`);
  console.log(`${OPERATIONS} operations in ${Math.round(seconds)} s, all correct`);
}

main();
