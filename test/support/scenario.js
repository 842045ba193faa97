'use strict';

// The stages of a full use of the library. Each checks its result, and leaves only garbage behind.

const assert = require('node:assert/strict');
const cuda = require('cudajs');
const gl = require('cudajs/gl');
const { MIB, assertSameBytes, assertValues, emulator, noise } = require('.');
const { loadGl } = require('./gl');

const { CUDAEvent, CUDAStream, Int32Buffer, Uint8Buffer } = cuda;
const SOURCE =
  '__device__ int total; extern "C" __global__ void add(int *x, int by) { x[threadIdx.x] += by; total = by; }';
const PAIR = { grid: 1, block: 2 };
const DATA = noise(0.75 * MIB);

const stages = {
  allocate() {
    const shared = new SharedArrayBuffer(16);
    for (const memory of [
      new cuda.DeviceMemory(16),
      new cuda.PinnedMemory(16),
      new cuda.ManagedMemory(16),
      new cuda.RegisteredMemory(shared),
    ]) {
      const array = new cuda.Int64Buffer(memory).fill(3n);
      assertValues(new cuda.Int64Buffer({ ptr: array.address, byteLength: 16 }), [3n, 3n]);
      assert.ok(memory.attributes().allocationSize >= 16);
    }
  },

  async copy() {
    const [array, stream, other, event] = [
      new Uint8Buffer(DATA),
      new CUDAStream(),
      new CUDAStream(),
      new CUDAEvent(),
    ];
    const copy = array.slice().copyWithin(1, 0);
    stream.copy(copy, array).record(event);
    await other.wait(event).fill(array, 0).finished();
    await array.setAsync(copy);
    assertSameBytes(await array.toArrayAsync(), DATA);
    await Promise.all([event.finished(), cuda.devices[0].finished()]);
  },

  async launch() {
    const module = await cuda.compileAsync(SOURCE);
    const [array, stream, add] = [new Int32Buffer(2), new CUDAStream(), module.kernel('add')];
    add.launch({ threads: 2, block: 2, stream }, array, 1);
    const graph = stream.capture(() => add.launch(PAIR, array, 10));
    graph.launch(stream);
    assertValues(array, [11, 11]);
    assertValues(new Int32Buffer(module.global('total')), [10]);
  },

  share([memoryHandle, eventHandle]) {
    const handles = [];
    try {
      handles.push(new Int32Buffer([4]).getIpcHandle());
      handles.push(new CUDAEvent({ interprocess: true }).getIpcHandle());
      assertValues(Int32Buffer.fromIpcHandle(handles[0]), [4]);
      assertValues(Int32Buffer.fromIpcHandle(memoryHandle), [7]);
      assert.equal(CUDAEvent.fromIpcHandle(eventHandle).query(), true);
    } finally {
      handles.forEach((handle) => handle.close());
    }
  },

  async channel() {
    const channel = await cuda.createChannel({ type: Int32Buffer, length: 2, slots: 1 });
    let reader;
    try {
      reader = await cuda.openChannel(channel.name);
      const frame = await channel.acquire();
      frame.array.fill(8);
      frame.publish();
      assertValues((await reader[Symbol.asyncIterator]().next()).value.array, [8, 8]);
    } finally {
      await Promise.allSettled([reader?.close(), channel.close()]);
    }
  },

  map() {
    const context = gl.createContext();
    try {
      const own = loadGl();
      const name = own.createBuffer(new Int32Array(1));
      const resources = [gl.registerBuffer(name), gl.registerImage(own.createCanvas(1, 1), 0x8d41)];
      gl.withMapped(resources, ([memory, image]) =>
        image.copyFrom(new Int32Buffer(memory).fill(-1)),
      );
      assert.deepEqual([...own.readCanvas(1, 1)], [255, 255, 255, 255]);
    } finally {
      context.dispose();
    }
  },

  draw() {
    const renderer = new gl.Renderer({ width: 1, height: 1 });
    renderer.drawPoints(new cuda.Float32Buffer(3), { color: [0, 1, 0] });
    assert.deepEqual([...renderer.readPixels()], [0, 255, 0, 255]);
  },
};

const KINDS = [
  'memory',
  'stream',
  'event',
  'graphics',
  'module',
  'graph',
  'allocation',
  'reservation',
];
/** If the driver refuses one of these, what it was given can only be left behind. */
const RELEASES = /Free|MemRelease|MemUnmap|Destroy|Unload|Unregister|CloseMem|EndCapture/;

/** More than a stage leaves in the library's cache of events. */
const SPARE_EVENTS = 16;

/** Counts while `waits` are pending, which takes every spare event into use and so out of the count. */
async function countLeftOver(waits) {
  // The null stream is made on first use, which clean-up may be.
  cuda.driver.cuStreamSynchronize(null);
  cuda.trimMemory();
  const stream = new CUDAStream();
  const pending = Array.from({ length: waits }, () => stream.finished());
  const counts = Object.fromEntries(KINDS.map((kind) => [kind, emulator.liveCount(kind)]));
  await Promise.all(pending);
  stream.dispose();
  return { ...counts, event: counts.event - waits, ...cuda.memoryStats() };
}

/**
 * Fails each call of a stage in turn, from a cold device. It must throw or be right, then be right
 * again, and leave no more behind than a run in which nothing failed.
 * @returns {Promise<number>} how many calls were failed
 */
async function sweep(name, input, { arm, disarm, struck = () => '' }) {
  const run = async () => stages[name](input);
  await run();
  await run();
  const usual = await countLeftOver(SPARE_EVENTS);

  for (let skip = 0; ; skip++) {
    cuda.devices[0].reset();
    arm(skip);
    const error = await run().catch((thrown) => thrown);
    if (disarm()) {
      assert.ifError(error);
      return skip;
    }
    const where = `${name}, after call ${skip} (${struck()}) failed`;
    assert.ok(!(error instanceof assert.AssertionError), `${where}: ${error?.stack}`);
    if (error)
      assert.match(String(error.code), /^(CUDA_ERROR|ERR_CUDAJS)_/, `${where}: ${error.stack}`);
    if (RELEASES.test(struck())) {
      // These belong to no context, so the next reset will not clear them away.
      const { allocation, reservation } = await countLeftOver(SPARE_EVENTS);
      Object.assign(usual, { allocation, reservation });
      continue;
    }
    await run().catch((thrown) => assert.fail(`${where}: ${thrown.stack}`));
    // One of our threads may be about to let go of something.
    for (let tries = 1; ; tries++) {
      const counts = await countLeftOver(tries * SPARE_EVENTS);
      const more = Object.keys(counts).filter((kind) => counts[kind] > usual[kind]);
      if (more.length === 0) break;
      assert.ok(tries < 10, `${where}: ${JSON.stringify({ counts, usual })}`);
    }
  }
}

module.exports = { stages, sweep };
