'use strict';

const assert = require('node:assert/strict');
const { setTimeout: sleep } = require('node:timers/promises');
const fc = require('fast-check');
const cuda = require('cudajs');
const {
  MIB,
  assertHeld,
  assertValues,
  collect,
  emulator,
  hold,
  inChild,
  itOnEmulator,
  letGo,
  stall,
  until,
} = require('../support');

const { CUDAStream, Int32Buffer, Uint8Buffer, memoryStats, trimMemory } = cuda;

describe('the allocator', () => {
  beforeEach(trimMemory);

  it('counts, caches and trims', () => {
    const before = memoryStats();
    const array = Uint8Buffer.allocUnsafe(64 * MIB);
    assert.equal(memoryStats().deviceBytes, before.deviceBytes + 64 * MIB);
    const { address } = array;
    array.dispose();
    assert.deepEqual(memoryStats(), { ...before, cachedBytes: 64 * MIB });

    // Other processes change a GPU's free memory, so the driver is asked about this block.
    const sizeInDriver = () =>
      cuda.devices[0].callInContext(() =>
        cuda.driver.cuPointerGetAttribute(cuda.driver.CU_POINTER_ATTRIBUTE_RANGE_SIZE, address),
      );
    assert.equal(sizeInDriver(), 64 * MIB);
    const { free } = cuda.devices[0].memoryInfo();
    trimMemory();
    assert.equal(memoryStats().cachedBytes, 0);
    assert.throws(sizeInDriver, { code: 'CUDA_ERROR_INVALID_VALUE' });
    if (cuda.isEmulated()) assert.ok(cuda.devices[0].memoryInfo().free >= free + 64 * MIB);
  });

  it('wastes at most an eighth', () => {
    fc.assert(
      fc.property(
        fc.integer({ min: 9, max: 27 }),
        fc.double({ min: 1, max: 2, noNaN: true }),
        (bits, scale) => {
          const bytes = Math.floor(2 ** bits * scale);
          const size = cuda.scope(
            () => Uint8Buffer.allocUnsafe(bytes).buffer.attributes().allocationSize,
          );
          assert.ok(size >= bytes && size <= bytes * 1.125, `${size} for ${bytes}`);
        },
      ),
    );
  });

  it('gives an isolated array whole 2 MiB blocks', () => {
    const { allocationSize } = new Uint8Buffer(10, { isolated: true }).buffer.attributes();
    assert.equal(allocationSize, 2 * MIB);
  });

  it('does not reuse a block that queued work still reads, and does afterwards', () => {
    const [source, output] = [new Int32Buffer([1, 2, 3]), new Int32Buffer(3)];
    const { address } = source;
    const stream = hold(new CUDAStream()).copy(output, source);
    source.dispose();
    const next = new Int32Buffer([9, 9, 9]);
    assert.notEqual(next.address, address);
    assertHeld(stream);
    assertValues(output, [1, 2, 3]);
    assert.equal(new Int32Buffer(3).address, address);
  });

  it('does not block when freeing behind slow work, then or a moment later', async () => {
    const pinned = new cuda.PinnedMemory(MIB);
    const exported = new Int32Buffer(4);
    exported.getIpcHandle().close();
    const stream = hold(new CUDAStream());
    pinned.dispose();
    exported.dispose();
    assert.equal(stream.query(), false);
    await sleep(30);
    assertHeld(stream);
    stream.synchronize();
  });

  itOnEmulator('frees once the device is idle, or sooner if much has piled up', async () => {
    const drop = (bytes) => {
      const array = Uint8Buffer.allocUnsafe(bytes);
      array.getIpcHandle().close();
      array.dispose();
    };
    drop(1);
    trimMemory();
    const before = emulator.liveCount('memory');
    const stream = hold(new CUDAStream());
    drop(MIB);
    assert.equal(emulator.liveCount('memory'), before + 1);
    letGo();
    await until(() => emulator.liveCount('memory') === before);

    drop(cuda.devices[0].memoryInfo().total / 4);
    await until(() => {
      stall(stream, 5);
      return emulator.liveCount('memory') === before;
    });
  });

  it('throws a catchable error for a real shortage', () => {
    assert.throws(() => Uint8Buffer.allocUnsafe(2 ** 42), {
      name: 'CUDAError',
      code: 'CUDA_ERROR_OUT_OF_MEMORY',
      status: 2,
      call: 'cuMemAlloc',
      fatal: false,
    });
    assertValues(new Int32Buffer([1]), [1]);
  });
});

describe('reclaiming', () => {
  it('frees a dropped array after an ordinary collection', async () => {
    trimMemory();
    const before = memoryStats().deviceBytes;
    Uint8Buffer.allocUnsafe(8 * MIB);
    await collect();
    await until(() => memoryStats().deviceBytes <= before);
  });

  it('keeps a buffer that only a view refers to', async () => {
    const view = new Int32Buffer([1, 2, 3]).subarray(1);
    await collect();
    trimMemory();
    new Int32Buffer([7, 7, 7]);
    assertValues(view, [2, 3]);
  });

  it('bounds dropped pinned memory in such a loop', () =>
    inChild(({ cuda, assert }) => {
      for (let i = 0; i < 40; i++) new cuda.PinnedMemory(2 ** 25);
      assert.ok(cuda.memoryStats().pinnedBytes < 2 ** 29);
    }));

  itOnEmulator('makes room in a full cache for the sizes that are in use now', () =>
    inChild(
      ({ cuda, assert, support: { MIB } }) => {
        const allocate = (mebibytes) => cuda.Uint8Buffer.allocUnsafe(mebibytes * MIB);
        const idOf = (array) => array.buffer.attributes().bufferId;
        for (const array of [8, 8, 8, 8].map(allocate)) array.dispose();
        assert.equal(cuda.memoryStats().cachedBytes, 32 * MIB);

        const first = allocate(12);
        const id = idOf(first);
        first.dispose();
        assert.equal(cuda.memoryStats().cachedBytes, 28 * MIB);
        assert.equal(idOf(allocate(12)), id);
        allocate(36).dispose();
        assert.equal(cuda.memoryStats().cachedBytes, 16 * MIB);
      },
      { env: { CUDAJS_EMULATE_MEMORY_MB: 128 } },
    ),
  );

  itOnEmulator('collects and empties the cache when the device is full', () =>
    inChild(
      ({ cuda, assert }) => {
        for (let i = 0; i < 60; i++) cuda.Uint8Buffer.allocUnsafe((1 + (i % 12)) * 2 ** 22);
        const kept = cuda.Uint8Buffer.allocUnsafe(97 * 2 ** 20);
        assert.throws(() => cuda.Uint8Buffer.allocUnsafe(2 ** 23), /OUT_OF_MEMORY.*memoryStats/);
        assert.equal(kept.disposed, false);
      },
      { env: { CUDAJS_EMULATE_MEMORY_MB: '100' } },
    ),
  );

  it('forces no collection on a program that disposes', () =>
    inChild(async ({ cuda, assert }) => {
      const canary = new WeakRef(cuda.Uint8Buffer.allocUnsafe(4));
      await new Promise(setImmediate);
      for (let i = 0; i < 50; i++) cuda.Uint8Buffer.allocUnsafe(1.5 * 2 ** 30).dispose();
      assert.ok(canary.deref());
    }));
});
