'use strict';

const assert = require('node:assert/strict');
const cuda = require('cudajs');
const {
  allocateForeign,
  assertValues,
  fillBehindOurBack,
  hold,
  letGo,
  stall,
  until,
} = require('../support');

const { CUDAStream, Int32Buffer, Uint8Buffer } = cuda;

describe('foreign memory', () => {
  it('is viewed, not copied, and not freed', () => {
    const foreign = allocateForeign(16);
    const array = new Int32Buffer(foreign, 4, 2).fill(3);
    assert.equal(array.buffer, foreign);
    assert.equal(array.address, foreign.ptr + 4);
    array.dispose();
    assertValues(new Int32Buffer(foreign).subarray(1, 3), [3, 3]);
    foreign.dispose();
  });

  it('is seen by each view in the order of all views’ work', () => {
    const foreign = allocateForeign(8);
    new Uint8Buffer(foreign).fill(0);
    const writer = new Int32Buffer(foreign);
    stall(new CUDAStream(), 50).fill(writer, 6);
    assertValues(new Int32Buffer(foreign), [6, 6]);
    assert.equal(writer.disposed, false);
    foreign.dispose();
  });

  it('is checked against what the driver knows', () => {
    const { ptr } = allocateForeign(512);
    assert.throws(
      () => new Uint8Buffer({ ptr: 4096, byteLength: 4 }),
      /not an address that CUDA knows/,
    );
    assert.throws(
      () => new Uint8Buffer({ ptr, byteLength: 2 ** 30 }),
      /passes the allocation's end/,
    );
    assert.throws(
      () => new Int32Buffer({ ptr: ptr + 1, byteLength: 4 }),
      /ptr must be a multiple of 4/,
    );
    assert.throws(() => new Uint8Buffer({ ptr: 1n, byteLength: 4 }), /ptr must be a number/);
    assertValues(new Uint8Buffer({ ptr: 0, byteLength: 0 }), []);
  });

  it('is followed when its owner moves it, and refused when its owner frees it', () => {
    const foreign = allocateForeign(8);
    const array = new Int32Buffer(foreign).fill(1);
    const moved = allocateForeign(8);
    new Int32Buffer(moved).fill(2);
    foreign.dispose();
    assert.throws(() => array.toArray(), RangeError);
    Object.assign(foreign, { ptr: moved.ptr, byteLength: 8 });
    assertValues(array, [2, 2]);
    moved.dispose();
  });
});

describe('setDefaultAllocator', () => {
  afterEach(() => cuda.setDefaultAllocator(null));

  it('supplies new arrays, which are zeroed and dispose their memory', () => {
    const calls = [];
    cuda.setDefaultAllocator((...args) => {
      calls.push(args);
      const foreign = allocateForeign(64);
      const stream = new CUDAStream();
      fillBehindOurBack(stream, { address: foreign.ptr, byteLength: 64 }, 0xff);
      stream.synchronize();
      return foreign;
    });
    const array = new Int32Buffer(3);
    assert.deepEqual(calls, [[12, { device: 0 }]]);
    assertValues(array, [0, 0, 0]);
    array.dispose();
    assert.equal(array.buffer.ptr, 0);

    assert.ok(new Int32Buffer(3, { isolated: true }).buffer instanceof cuda.DeviceMemory);
    cuda.setDefaultAllocator(null);
    assert.ok(new Int32Buffer(3).buffer instanceof cuda.DeviceMemory);
  });

  it('disposes the memory only after its queued work', async () => {
    cuda.setDefaultAllocator(allocateForeign);
    const array = new Int32Buffer(3);
    hold(new CUDAStream()).fill(array, 1);
    array.dispose();
    assert.notEqual(array.buffer.ptr, 0);
    letGo();
    await until(() => array.buffer.ptr === 0);
  });

  it('may return our own buffers, and make arrays itself', () => {
    cuda.setDefaultAllocator((bytes) => new cuda.PinnedMemory(bytes));
    assert.deepEqual([...new Int32Array(new Int32Buffer([4, 5]).buffer.arrayBuffer)], [4, 5]);
    cuda.setDefaultAllocator((bytes) => new Uint8Buffer(bytes).buffer);
    assertValues(new Int32Buffer([6]), [6]);
  });

  it('refuses a bad function or a bad result', () => {
    assert.throws(() => cuda.setDefaultAllocator({}), TypeError);
    cuda.setDefaultAllocator(() => 5);
    assert.throws(() => new Int32Buffer(1), /result must be an object with ptr and byteLength/);
    cuda.setDefaultAllocator(() => allocateForeign(4));
    assert.throws(() => new Int32Buffer(2), /result must be at least 8 bytes long, but got 4/);
  });
});
