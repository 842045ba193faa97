'use strict';

// Moving and filling bytes.

const assert = require('node:assert/strict');
const cuda = require('cudajs');
const c = require('../baseline');
const { GIB, KIB, MIB, assertSame, atLeast, quantile, race, randomBytes } = require('../measure');

/** @import { Contender, Row } from '../measure' */

const { CUDAStream, PinnedMemory, Uint8Buffer } = cuda;
const FEW = { rounds: 7, warmUps: 1 };

/** @type {Uint8Array | undefined} */
let gibibyte;

/** @param {number} bytes */
function sizeName(bytes) {
  const power = Math.floor(Math.log2(bytes) / 10);
  return `${bytes / KIB ** power} ${['B', 'KiB', 'MiB', 'GiB'][power]}`;
}

/**
 * Random data on both sides, and contenders whose target is cleared before a run and checked after.
 * @param {number} bytes
 */
function prepareCopies(bytes) {
  const source = bytes === GIB ? (gibibyte ??= randomBytes(GIB)) : randomBytes(bytes);
  const [host, device] = [new Uint8Array(new ArrayBuffer(bytes)), new Uint8Buffer(source)];
  /** @type {(run: () => unknown) => Contender} */
  const up = (run) => ({
    run,
    before: () => device.fill(0),
    check() {
      c.download(host, device.address, bytes, 1);
      assertSame(host, source);
    },
  });
  /** @type {(run: () => unknown) => Contender} */
  const down = (run) => ({
    run,
    before: () => host.fill(0),
    check: () => assertSame(host, source),
  });
  return { source, host, device, address: device.address, up, down };
}

/** @param {number} bytes */
async function* bothWays(bytes) {
  const { source, host, device, address, up, down } = prepareCopies(bytes);
  const count = Math.min(Math.ceil((16 * MIB) / bytes), 300);
  const rounds = {
    operations: count,
    ...(bytes >= 256 * MIB ? FEW : { rounds: 11, warmUps: bytes < KIB ? 20 : 3 }),
  };
  /** @param {() => unknown} copy */
  const repeated = (copy) => () => {
    for (let i = 0; i < count; i++) copy();
  };
  const usual = bytes >= 16 * MIB ? 2 : 0.95;
  yield {
    name: `\`set\`, ${sizeName(bytes)}`,
    bytes,
    samples: await race(
      {
        cudajs: up(repeated(() => device.set(source))),
        C: up(() => c.upload(address, source, bytes, count)),
        ...(bytes <= MIB && {
          'C, waiting': up(() => c.uploadAndWait(address, source, bytes, count)),
        }),
      },
      rounds,
    ),
    targets: [atLeast(bytes === GIB ? 5 : usual, 'C')],
  };
  yield {
    name: `\`copyInto\`, ${sizeName(bytes)}`,
    bytes,
    samples: await race(
      {
        cudajs: down(repeated(() => device.copyInto(host))),
        C: down(() => c.download(host, address, bytes, count)),
      },
      rounds,
    ),
    targets: [atLeast(bytes === GIB ? 3 : usual, 'C')],
  };
  device.dispose();
}

/** @returns {AsyncGenerator<Row>} */
async function* sizes() {
  for (let bytes = 4; bytes <= GIB; bytes *= 4) yield* bothWays(bytes);
  yield {
    name: 'Pinned memory for staging',
    values: [cuda.memoryStats().stagingBytes / MIB],
    unit: 'MiB',
    atMost: 64,
  };
}

/**
 * Notes the time between turns of the event loop for as long as the copy takes.
 * @param {number[]} gaps
 * @param {() => Promise<unknown>} copy
 */
const watchingLoop = (gaps, copy) => async () => {
  let last = performance.now();
  let ticker = setImmediate(function tick() {
    gaps.push(-last + (last = performance.now()));
    ticker = setImmediate(tick);
  });
  await copy();
  clearImmediate(ticker);
};

/** @returns {AsyncGenerator<Row>} */
async function* large() {
  const { source, host, device, address, up, down } = prepareCopies(GIB);
  /** @type {Uint8Array} */
  let fresh = host;
  /** @type {(run: () => unknown) => Contender} */
  const intoFresh = (run) => ({
    run,
    before() {
      fresh = host;
      globalThis.gc?.();
    },
    check: () => assertSame(fresh, source),
  });
  yield {
    name: '`toArray`, 1 GiB',
    bytes: GIB,
    samples: await race(
      {
        cudajs: intoFresh(() => (fresh = device.toArray())),
        C: intoFresh(() => c.download((fresh = new Uint8Array(GIB)), address, GIB, 1)),
      },
      { rounds: 5, warmUps: 1 },
    ),
    targets: [atLeast(8, 'C')],
  };

  /** @type {[string, typeof up, () => unknown, () => Promise<unknown>][]} */
  const forms = [
    ['setAsync', up, () => device.set(source), () => device.setAsync(source)],
    ['copyIntoAsync', down, () => device.copyInto(host), () => device.copyIntoAsync(host)],
    [
      'toArrayAsync',
      intoFresh,
      () => (fresh = device.toArray()),
      async () => (fresh = await device.toArrayAsync()),
    ],
  ];
  for (const [name, checked, blocking, promised] of forms) {
    /** @type {number[]} */
    const gaps = [];
    yield {
      name: `\`${name}\`, 1 GiB`,
      bytes: GIB,
      samples: await race(
        { cudajs: checked(watchingLoop(gaps, promised)), blocking: checked(blocking) },
        FEW,
      ),
      targets: [atLeast(0.8, 'blocking')],
    };
    yield {
      name: `Event loop's delay in \`${name}\`, 99th percentile`,
      values: [quantile(gaps, 0.99)],
      unit: 'ms',
      atMost: 3,
    };
  }
  device.dispose();
}

/** @returns {AsyncGenerator<Row>} */
async function* queued() {
  const stream = new CUDAStream();
  const source = (gibibyte ??= randomBytes(GIB));
  const [a, b, memory] = [new Uint8Buffer(source), new Uint8Buffer(GIB), new PinnedMemory(GIB)];
  const pinned = new Uint8Buffer(memory);
  /** @type {(count: number, enqueue: () => unknown) => () => unknown} */
  const onStream = (count, enqueue) => () => {
    for (let i = 0; i < count; i++) enqueue();
    stream.synchronize();
  };

  /** @type {[string, cuda.Uint8Buffer, cuda.Uint8Buffer, number][]} */
  const copies = [
    ['Copy to pinned memory', pinned, a, 1],
    ['Copy from pinned memory', b, pinned, 1],
    ['Copy on the device', b, a, 10],
  ];
  for (const [name, to, from, count] of copies) {
    const expect = { before: () => to.fill(0), check: () => assertSame(to.toArray(), source) };
    yield {
      name: `${name}, 1 GiB`,
      bytes: GIB,
      samples: await race(
        {
          cudajs: { ...expect, run: onStream(count, () => stream.copy(to, from)) },
          C: { ...expect, run: () => c.copy(to.address, from.address, GIB, stream.handle, count) },
        },
        { ...FEW, operations: count },
      ),
      targets: [atLeast(0.95, 'C')],
    };
  }

  /** @type {[cuda.CUDAArray, number | bigint][]} */
  const fills = [
    [new Uint8Buffer(b.buffer), 0x5a],
    [new cuda.Uint16Buffer(b.buffer), 0x5a17],
    [new cuda.Uint32Buffer(b.buffer), 0x5a17c3e9],
    [new cuda.Uint64Buffer(b.buffer), 0x5a17c3e901020304n],
  ];
  for (const [array, value] of fills) {
    const width = array.BYTES_PER_ELEMENT;
    const before = () => b.fill(0);
    const check = () => {
      const bytes = b.toArray();
      assertSame(bytes.subarray(width), bytes.subarray(0, -width));
      assert.equal(array[0], value);
    };
    yield {
      name: `\`fill\` of ${8 * width} bits, 1 GiB`,
      bytes: GIB,
      samples: await race(
        {
          cudajs: { before, check, run: onStream(10, () => stream.fill(array, value)) },
          C: {
            before,
            run: () => c.fill(b.address, width, GIB, stream.handle, 10),
            check: () => assert.equal(b.at(-1), 0x5a),
          },
        },
        { operations: 10 },
      ),
      targets: [atLeast(0.95, 'C')],
    };
  }
  for (const resource of [a, b, memory]) resource.dispose();
}

module.exports = { bothWays, sizes, large, queued };
