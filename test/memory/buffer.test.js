'use strict';

const assert = require('node:assert/strict');
const fs = require('node:fs/promises');
const cuda = require('cudajs');
const {
  DISPOSED,
  MIB,
  assertSameBytes,
  assertValues,
  collect,
  noise,
  stall,
  until,
} = require('../support');

const {
  CUDABuffer,
  CUDAStream,
  DeviceMemory,
  Int32Buffer,
  ManagedMemory,
  PinnedMemory,
  RegisteredMemory,
  Uint8Buffer,
} = cuda;

describe('CUDABuffer', () => {
  it('is device memory by default', () => {
    assert.ok(new CUDABuffer(4) instanceof DeviceMemory);
    assert.ok(new Int32Buffer(4).buffer instanceof DeviceMemory);
  });

  for (const [Memory, type] of [
    [DeviceMemory, 'device'],
    [PinnedMemory, 'host'],
    [ManagedMemory, 'managed'],
  ]) {
    it(`${Memory.name} starts zeroed, slices into its own kind, and has attributes`, () => {
      const buffer = new Memory(6);
      const bytes = new Uint8Buffer(buffer);
      assertValues(bytes, [0, 0, 0, 0, 0, 0]);
      bytes.set([1, 2, 3, 4, 5, 6]);
      const slice = buffer.slice(1, -2);
      bytes.fill(0);
      assert.equal(slice.constructor, Memory);
      assertValues(new Uint8Buffer(slice), [2, 3, 4]);

      const attributes = buffer.attributes();
      assert.deepEqual(
        [
          attributes.type,
          attributes.device,
          attributes.devicePointer,
          attributes.hostPointer !== 0,
        ],
        [type, 0, buffer.ptr, type !== 'device'],
      );
      assert.notEqual(attributes.bufferId, slice.attributes().bufferId);
      assertValues(new Uint8Buffer(new Memory(0)), []);
      assert.throws(() => new Memory(-1), RangeError);
      assert.throws(() => new Memory([1]), /byteLength must be a number, but got an Array/);
    });
  }

  const hostVisible = {
    PinnedMemory: (bytes) => new PinnedMemory(bytes),
    ManagedMemory: (bytes) => new ManagedMemory(bytes),
    RegisteredMemory: (bytes) => new RegisteredMemory(new SharedArrayBuffer(bytes)),
  };
  for (const [name, make] of Object.entries(hostVisible)) {
    it(`${name} shares its bytes with arrayBuffer, which outlives it`, () => {
      const buffer = make(12);
      const host = new Int32Array(buffer.arrayBuffer);
      assert.equal(buffer.arrayBuffer, host.buffer);
      host.set([1, 2, 3]);
      assertValues(new Int32Buffer(new Int32Buffer(buffer)), [1, 2, 3]);
      new Int32Buffer(buffer).fill(7, 1);
      buffer.dispose();
      cuda.trimMemory();
      assert.deepEqual([...host], [1, 7, 7]);
      assert.throws(() => buffer.arrayBuffer, DISPOSED);
    });

    it(`${name} can be set from an overlapping view of itself`, () => {
      const model = noise(3 * MIB);
      const buffer = make(model.length);
      const host = new Uint8Array(buffer.arrayBuffer);
      host.set(model);
      new Uint8Buffer(buffer).set(host.subarray(0, -9), 9);
      assertSameBytes(host, model.copyWithin(9, 0));
      buffer.dispose();
    });
  }

  it('lets fs.read fill pinned memory, even if it is disposed meanwhile', async () => {
    const expected = await fs.readFile(__filename);
    const file = await fs.open(__filename);
    const pinned = new PinnedMemory(expected.length);
    await file.read(new Uint8Array(pinned.arrayBuffer), 0, expected.length, 0);
    assertSameBytes(new Uint8Buffer(pinned).slice().toArray(), expected);

    const reading = file.read(new Uint8Array(pinned.arrayBuffer).fill(0), 0, expected.length, 0);
    pinned.dispose();
    cuda.trimMemory();
    assertSameBytes((await reading).buffer, expected);
    await file.close();
  });

  it('frees managed memory once its host view is collected', async () => {
    await collect();
    const before = cuda.memoryStats().managedBytes;
    cuda.scope(() => void new ManagedMemory(MIB).arrayBuffer);
    assert.equal(cuda.memoryStats().managedBytes, before + MIB);
    await collect();
    await until(() => cuda.memoryStats().managedBytes <= before);
  });

  describe('RegisteredMemory', () => {
    it('takes only a SharedArrayBuffer that is not empty', () => {
      assert.throws(() => new RegisteredMemory(new ArrayBuffer(8)), /must be a SharedArrayBuffer/);
      assert.throws(() => new RegisteredMemory(new SharedArrayBuffer(0)), RangeError);
    });

    it('is refused twice, and allowed again straight after dispose', () => {
      const shared = new SharedArrayBuffer(4096);
      const first = new RegisteredMemory(shared);
      assert.throws(() => new RegisteredMemory(shared), {
        code: 'CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED',
        message: /Dispose the RegisteredMemory/,
      });
      stall(new CUDAStream(), 50).fill(first, 3);
      first.dispose();
      assert.equal(new Uint8Buffer(new RegisteredMemory(shared))[4095], 3);
    });

    it('keeps its bytes for queued work, when nothing else holds them', async () => {
      const data = noise(4 * MIB);
      const target = new Uint8Buffer(data.length);
      cuda.scope(() => {
        const source = new Uint8Buffer(new RegisteredMemory(new SharedArrayBuffer(data.length)));
        source.set(data);
        stall(new CUDAStream(), 300).copy(target, source);
      });
      await collect();
      assertSameBytes(target.toArray(), data);
    });
  });

  it('MappedGLMemory and IpcHandle say where they come from', () => {
    assert.throws(() => new cuda.MappedGLMemory(4), /withMapped/);
    assert.throws(() => new cuda.IpcHandle(), /getIpcHandle/);
  });
});
