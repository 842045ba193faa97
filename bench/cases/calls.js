'use strict';

// What one small operation costs.

const assert = require('node:assert/strict');
const v8 = require('node:v8');
const koffi = require('koffi');
const { Float32Buffer, Uint8Buffer, driver } = require('cudajs');
const c = require('../baseline');
const { BY, LAUNCHES, LENGTH, prepareLaunches } = require('../launches');
const { MIB, atLeast, inNewProcess, race, randomBytes } = require('../measure');

/** @import { Row } from '../measure' */

const GRAPH_LENGTH = 100;
/** An addon that checks nothing, and never lets the event loop turn. */
const BARE = 'bare Node-API';

/** @returns {AsyncGenerator<Row>} */
async function* launches() {
  const { y, x, add, stream, config, raw, inC, checked } = prepareLaunches();
  const launchAll = () => {
    for (let i = 0; i < LAUNCHES; i++) add.launch(config, y, x, BY, LENGTH);
    stream.synchronize();
  };

  const launchKernel = koffi
    .load(c.DRIVER)
    .func(
      'int cuLaunchKernel(uintptr_t, uint, uint, uint, uint, uint, uint, uint, uintptr_t, void *, void *)',
    );
  const cells = Array.from({ length: 4 }, () => new DataView(new ArrayBuffer(8)));
  const pointers = BigUint64Array.from(cells, ({ buffer }) => koffi.address(buffer));
  const [handle, queue, yAt, xAt] = [
    add.handle,
    stream.handle,
    BigInt(y.address),
    BigInt(x.address),
  ];
  const throughKoffi = () => {
    for (let i = 0; i < LAUNCHES; i++) {
      cells[0].setBigUint64(0, yAt, true);
      cells[1].setBigUint64(0, xAt, true);
      cells[2].setFloat32(0, BY, true);
      cells[3].setInt32(0, LENGTH, true);
      launchKernel(handle, 1, 1, 1, LENGTH, 1, 1, 0, queue, pointers, null);
    }
    stream.synchronize();
  };
  const throughBare = () => {
    for (let i = 0; i < LAUNCHES; i++) c.bare.launch(handle, queue, raw[2], raw[3], BY, LENGTH);
    stream.synchronize();
  };
  const rounds = { operations: LAUNCHES, rounds: 41, warmUps: 20 };
  yield {
    name: 'Launch, 4 arguments',
    samples: await race(
      {
        cudajs: checked(LAUNCHES, launchAll),
        C: checked(LAUNCHES, () => inC(LAUNCHES, LAUNCHES)),
        koffi: checked(LAUNCHES, throughKoffi),
        [BARE]: checked(LAUNCHES, throughBare),
      },
      rounds,
    ),
    targets: [atLeast(0.95, 'C'), atLeast(1, 'koffi', 'cuda.core', 'CuPy')],
  };

  // A round in which the collector ran shows less than was made, and is left out.
  const growths = Array.from({ length: 15 }, () => {
    const before = v8.getHeapStatistics().used_heap_size;
    for (let i = 0; i < 5; i++) launchAll();
    return (v8.getHeapStatistics().used_heap_size - before) / (5 * LAUNCHES);
  });
  yield {
    name: 'Garbage for each launch',
    values: growths.filter((bytes) => bytes >= 0),
    unit: 'B',
    atMost: 1,
  };

  const awaitEach = async () => {
    for (let i = 0; i < LAUNCHES; i++) {
      add.launch(config, y, x, BY, LENGTH);
      await stream.finished();
    }
  };
  yield {
    name: 'Launch, then `await stream.finished()`',
    samples: await race(
      { cudajs: checked(LAUNCHES, awaitEach), C: checked(LAUNCHES, () => inC(LAUNCHES, 1)) },
      { ...rounds, rounds: 15, warmUps: 10 },
    ),
    targets: [atLeast(0.85, 'C')],
  };

  const [own, bareWait, bare] = [[], ['wait'], ['launch', 'wait']].map((parts) =>
    Array.from({ length: 5 }, () => inNewProcess(timeFirstAwaits, { args: [parts] })),
  );
  yield {
    name: "The same, in a program's first 2,000",
    samples: {
      cudajs: own.map(([seconds]) => seconds),
      C: own.map(([, seconds]) => seconds),
      'a checked launch and a bare wait': bareWait.map(([seconds]) => seconds),
      [BARE]: bare.map(([seconds]) => seconds),
    },
    targets: [atLeast(0.75, 'C')],
  };
}

/**
 * C goes first, so that the driver is warm and only the JavaScript is cold.
 * @param {string[]} bareParts those that the bare addon does in place of cudajs
 */
async function timeFirstAwaits(bareParts) {
  const [isLaunchBare, isWaitBare] = ['launch', 'wait'].map((part) => bareParts.includes(part));
  const { bare } = require(`${process.cwd()}/bench/baseline`);
  const { BY, LENGTH, prepareLaunches } = require(`${process.cwd()}/bench/launches`);
  const { y, x, add, stream, config, raw, inC, checked } = prepareLaunches();
  const count = 2000;
  inC(count, 1);
  const start = performance.now();
  inC(count, 1);
  const middle = performance.now();
  for (let i = 0; i < count; i++) {
    if (isLaunchBare) bare.launch(raw[0], raw[1], raw[2], raw[3], BY, LENGTH);
    else add.launch(config, y, x, BY, LENGTH);
    await (isWaitBare ? bare.spin(raw[1]) : stream.finished());
  }
  const end = performance.now();
  checked(3 * count).check();
  return [end - middle, middle - start].map((milliseconds) => milliseconds / 1000 / count);
}

/** @returns {AsyncGenerator<Row>} */
async function* roundTrips() {
  const { y, x, add } = prepareLaunches();
  const [values, result] = [x.toArray(), new Float32Array(new ArrayBuffer(4 * LENGTH))];
  // C has taken the addresses of the other two, which makes uploads to them wait.
  const [ownY, ownX] = [new Float32Buffer(LENGTH), new Float32Buffer(LENGTH)];
  const config = { grid: 1, block: LENGTH };
  const trips = 300;
  const runAll = () => {
    for (let i = 0; i < trips; i++) {
      ownX.set(values);
      add.launch(config, ownY, ownX, BY, LENGTH);
      ownY.copyInto(result);
    }
  };
  const expected = values.map((value) => value * BY * trips);
  const expect = {
    before: () => [x, y, ownX, ownY].forEach((array) => array.fill(0)),
    check: () => assert.deepEqual(result, expected),
  };
  const raw = [add.handle, y.address, x.address, BY, LENGTH, result, values];
  yield {
    name: '`set`, launch and `copyInto`, 128 B',
    samples: await race(
      {
        cudajs: { ...expect, run: runAll },
        C: { ...expect, run: () => c.roundTrip(...raw, trips) },
      },
      { operations: trips, warmUps: 15 },
    ),
    targets: [],
  };
}

/** @returns {AsyncGenerator<Row>} */
async function* graphs() {
  const { y, x, add, stream, config, inC, checked } = prepareLaunches();
  const replays = 20;
  const graph = stream.capture(() => {
    for (let i = 0; i < GRAPH_LENGTH; i++) add.launch(config, y, x, BY, LENGTH);
  });
  driver.cuStreamBeginCapture(stream, driver.CU_STREAM_CAPTURE_MODE_RELAXED);
  inC(GRAPH_LENGTH, GRAPH_LENGTH + 1);
  const raw = driver.cuGraphInstantiate(driver.cuStreamEndCapture(stream), 0);
  const replayAll = () => {
    for (let i = 0; i < replays; i++) {
      graph.launch(stream);
      stream.synchronize();
    }
  };
  yield {
    name: `Replay a graph of ${GRAPH_LENGTH} launches`,
    samples: await race(
      {
        cudajs: checked(replays * GRAPH_LENGTH, replayAll),
        C: checked(replays * GRAPH_LENGTH, () => c.replay(raw, stream.handle, replays)),
      },
      { operations: replays },
    ),
    targets: [atLeast(1 / 1.15, 'C')],
  };
}

/** @returns {AsyncGenerator<Row>} */
async function* arrays() {
  const operations = 50_000;
  let last = new Uint8Buffer(0);
  const allocateAll = () => {
    for (let i = 0; i < operations; i++) (last = Uint8Buffer.allocUnsafe(MIB)).dispose();
  };
  yield {
    name: '`allocUnsafe` and `dispose`, 1 MiB',
    samples: await race(
      {
        cudajs: { run: allocateAll, check: () => assert.ok(last.disposed && last.length === MIB) },
      },
      { operations },
    ),
    targets: [atLeast(3, 'CuPy', 'PyTorch')],
  };

  const values = randomBytes(MIB);
  const array = new Uint8Buffer(values);
  // Each view is stored, so that the compiler cannot leave it unmade.
  const viewAll = () => {
    for (let i = 0; i < operations; i++) last = array.subarray(i, i + 100);
  };
  yield {
    name: '`subarray`',
    samples: await race(
      { cudajs: { run: viewAll, check: () => assert.equal(last[0], values[operations - 1]) } },
      { operations },
    ),
    targets: [atLeast(20, 'CuPy', 'PyTorch')],
  };

  const reads = 500;
  const seen = new Uint8Array(new ArrayBuffer(1));
  const readAll = () => {
    for (let i = reads; i-- > 0;) seen[0] = array[i];
  };
  const expect = {
    before: () => (seen[0] = ~values[0]),
    check: () => assert.equal(seen[0], values[0]),
  };
  yield {
    name: 'Read one element',
    samples: await race(
      {
        cudajs: { ...expect, run: readAll },
        C: { ...expect, run: () => c.download(seen, array.address, 1, reads) },
      },
      { operations: reads, warmUps: 15 },
    ),
    targets: [atLeast(1 / 1.1, 'C')],
  };
}

module.exports = { launches, roundTrips, graphs, arrays };
