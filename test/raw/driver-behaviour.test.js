'use strict';

// Answers that the emulator has to share with the real driver. The same test runs on both.

const assert = require('node:assert/strict');
const cuda = require('cudajs');
const { values: STATUSES } = require('../../src/api/driver.json').types.CUresult;
const { allocateForeign, driverFunction, emulator, inChild, itOnEmulator } = require('../support');

function answer(prototype, ...args) {
  const status = driverFunction(`int ${prototype}`)(...args);
  return Object.keys(STATUSES)
    .find((name) => STATUSES[name] === status)
    .replace(/^CUDA_(ERROR_)?/, '');
}

describe('the driver', () => {
  before(() => cuda.devices[0].activate());

  it('refuses bad allocations and frees', () => {
    const allocate = (bytes) =>
      answer('cuMemAlloc_v2(void *, size_t)', new BigUint64Array(1), bytes);
    const free = (ptr) => answer('cuMemFree_v2(uint64_t)', ptr);
    const { ptr } = allocateForeign(1024);
    assert.deepEqual([allocate(0), allocate(2 ** 40)], ['INVALID_VALUE', 'OUT_OF_MEMORY']);
    assert.deepEqual([0, ptr + 8, ptr, ptr].map(free), [
      'SUCCESS',
      'INVALID_VALUE',
      'SUCCESS',
      'INVALID_VALUE',
    ]);
  });

  it('refuses a fill that is misaligned or passes the end', () => {
    const block = allocateForeign(1024);
    const fill = (offset, count) =>
      answer(
        'cuMemsetD32Async(uint64_t, uint, size_t, uintptr_t)',
        block.ptr + offset,
        0,
        count,
        0,
      );
    assert.deepEqual(
      [fill(0, 256), fill(2, 1), fill(4, 256)],
      ['SUCCESS', 'INVALID_VALUE', 'INVALID_VALUE'],
    );
    block.dispose();
  });

  it('exports a whole allocation, and only of device memory', () => {
    const block = allocateForeign(1024);
    const managed = new cuda.ManagedMemory(8);
    const handles = [0, 1, 2].map(() => new Uint8Array(64));
    const answers = [block.ptr, block.ptr + 512, managed.ptr].map((ptr, i) =>
      answer('cuIpcGetMemHandle(void *, uint64_t)', handles[i], ptr),
    );
    assert.deepEqual(answers, ['SUCCESS', 'SUCCESS', 'INVALID_VALUE']);
    assert.deepEqual(handles[0], handles[1]);
    block.dispose();
    managed.dispose();
  });

  it('refuses an interprocess event with timing, and an unknown registration', () => {
    assert.equal(answer('cuEventCreate(void *, uint)', new BigUint64Array(1), 4), 'INVALID_VALUE');
    assert.equal(
      answer('cuMemHostUnregister(void *)', new Uint8Array(4096)),
      'HOST_MEMORY_NOT_REGISTERED',
    );
  });
});

describe('the emulator', () => {
  itOnEmulator('hands out junk', () => {
    const block = allocateForeign(64);
    assert.ok(new cuda.Uint8Buffer(block).toArray().every(Boolean));
    block.dispose();
  });

  itOnEmulator('is sized by its settings', () =>
    inChild(
      ({ cuda, assert }) =>
        assert.deepEqual([cuda.devices.length, cuda.devices[2].memoryInfo().total], [3, 2 ** 26]),
      {
        env: { CUDAJS_EMULATE_DEVICES: '3', CUDAJS_EMULATE_MEMORY_MB: '64' },
      },
    ),
  );

  itOnEmulator('fails a chosen call', () => {
    const stream = new cuda.CUDAStream();
    emulator.failCall('cuStreamGetPriority', 1, STATUSES.CUDA_ERROR_ILLEGAL_ADDRESS);
    assert.equal(stream.priority, 0);
    assert.throws(() => stream.priority, {
      code: 'CUDA_ERROR_ILLEGAL_ADDRESS',
      call: 'cuStreamGetPriority',
      fatal: true,
      message: /new process/,
    });
    assert.equal(stream.priority, 0);
  });

  itOnEmulator('shows that nothing is left once all is disposed or dropped', () =>
    inChild(async ({ cuda, assert, support }) => {
      const { Renderer } = require('cudajs/gl');
      const counts = () =>
        ['memory', 'stream', 'event', 'graphics'].map(support.emulator.liveCount);
      const work = () => {
        const array = new cuda.Float32Buffer([0, 0, 0]);
        new cuda.CUDAStream()
          .copy(new cuda.PinnedMemory(12), array)
          .record(new cuda.CUDAEvent())
          .synchronize();
        new cuda.RegisteredMemory(new SharedArrayBuffer(8));
        array.getIpcHandle().close();
        new Renderer({ width: 1, height: 1 }).drawPoints(array).readPixels();
      };
      work();
      cuda.trimMemory();
      const before = counts();
      cuda.scope(work);
      work();
      assert.notDeepEqual(counts(), before);
      cuda.trimMemory();
      assert.deepEqual(counts(), before);
    }),
  );
});
