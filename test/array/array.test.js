'use strict';

const assert = require('node:assert/strict');
const { inspect } = require('node:util');
const { setTimeout: sleep } = require('node:timers/promises');
const cuda = require('cudajs');
const {
  DISPOSED,
  MIB,
  assertSameBytes,
  assertValues,
  itWithTwoDevices,
  noise,
} = require('../support');

const {
  CUDAArray,
  CUDABuffer,
  Float32Buffer,
  Float64Buffer,
  Int32Buffer,
  Int64Buffer,
  Uint8Buffer,
} = cuda;

describe('CUDAArray', () => {
  it('describes itself', () => {
    const buffer = new CUDABuffer(64);
    const array = new Float64Buffer(buffer, 16, 3);
    assert.equal(array.buffer, buffer);
    assert.deepEqual(
      [array.length, array.byteLength, array.byteOffset, array.address, array.dtype, array.device],
      [3, 24, 16, buffer.ptr + 16, 'float64', 0],
    );
    assert.equal(array.ptr, undefined);
    assert.equal(array.subarray(1).buffer, buffer);
    assert.equal(Object.prototype.toString.call(array), '[object Float64Buffer]');
    assert.deepEqual(
      [Float64Buffer.TypedArray, Float64Buffer.BYTES_PER_ELEMENT, array.BYTES_PER_ELEMENT],
      [Float64Array, 8, 8],
    );
  });

  it('is abstract', () => {
    assert.throws(() => new CUDAArray(4), /abstract/);
    assert.throws(() => CUDAArray.allocUnsafe(4), /abstract/);
  });

  it('starts as zeros, even in a block that held other values', () => {
    const first = new Int32Buffer(1000).fill(-1);
    const { address } = first;
    first.dispose();
    const second = new Int32Buffer(1000);
    assert.equal(second.address, address);
    assertValues(second, Array(1000).fill(0));
  });

  it('from() maps, and takes options', () => {
    assertValues(
      Int32Buffer.from({ length: 3 }, (_, i) => i * i),
      [0, 1, 4],
    );
    assertValues(Int32Buffer.from('12', { device: 0 }), [1, 2]);
    assertValues(Int64Buffer.from(new Int32Buffer([7]), BigInt), [7n]);
    assert.throws(() => Int32Buffer.from([1], 5), /mapFn must be a function, but got 5/);
  });

  it('keeps a subclass in what it derives', () => {
    class Samples extends Float32Buffer {}
    const samples = new Samples([1, 2, 3]);
    for (const derived of [samples.subarray(1), samples.slice(1), Samples.from([2, 3])]) {
      assert.ok(derived instanceof Samples);
      assertValues(derived, [2, 3]);
    }
  });

  it('takes ordinary properties', () => {
    const array = Object.assign(new Int32Buffer(1), { label: 'x' });
    assert.deepEqual(Object.entries(array), [['label', 'x']]);
  });

  it('names the argument, what was expected and what came', () => {
    const buffer = new CUDABuffer(10);
    assert.throws(
      () => new Int32Buffer(buffer, 2),
      new RangeError('byteOffset must be a multiple of 4, but got 2'),
    );
    assert.throws(
      () => new Int32Buffer(buffer, 4, 2),
      new RangeError('length must be at most 1 to fit the buffer, but got 2'),
    );
    assert.throws(
      () => new Int32Buffer(4, { devise: 0 }),
      new TypeError("options has no 'devise'. It takes: device, isolated"),
    );
    assert.throws(
      () => new Int32Buffer(4, { device: 99 }),
      /device must be an integer from 0 to \d, but got 99/,
    );
    assert.throws(() => new Int32Buffer(4, 1), /options must be a plain object, but got 1/);
    assert.throws(() => new Float64Buffer(2 ** 52), RangeError);
    assert.throws(
      () => Int32Buffer.prototype.fill.call({}, 0),
      /this must be a CUDAArray, but got an Object/,
    );
  });

  it('changes nothing when a source is bad', () => {
    const array = new Int64Buffer([1n, 2n]);
    const detached = new BigInt64Array(2);
    structuredClone(detached, { transfer: [detached.buffer] });
    assert.throws(() => array.set([5n, 6]), TypeError);
    assert.throws(() => array.set([5n, 6n, 7n]), RangeError);
    assert.throws(() => array.set(detached), TypeError);
    assert.throws(() => array.copyFrom('ab'), /source must be a CUDAArray/);
    assertValues(array, [1n, 2n]);
  });

  it('survives being disposed by an argument', () => {
    const array = new Int32Buffer(4);
    const treacherous = { valueOf: () => (array.dispose(), 1) };
    assert.throws(() => array.fill(treacherous), DISPOSED);
  });

  it('moves every size both ways, at odd offsets', () => {
    for (const bytes of [1, 4095, 256 * 1024 + 1, MIB, 2 * MIB + 3, 9 * MIB - 1, 70 * MIB + 5]) {
      const data = noise(bytes + 3, bytes).subarray(3);
      const array = new Uint8Buffer(bytes + 2);
      array.set(data, 1);
      assertSameBytes(array.subarray(1, -1).toArray(), data);
      assert.deepEqual([array[0], array.at(-1)], [0, 0]);
      array.dispose();
    }
    assert.ok(cuda.memoryStats({ device: 0 }).stagingBytes <= 64 * MIB);
  });

  it('reads a large array into memory that was never touched, from any offset', async () => {
    const data = noise(70 * 2 ** 20 + 3);
    const array = new Uint8Buffer(data);
    assertSameBytes(array.toArray(), data);
    assertSameBytes(await array.subarray(5).toArrayAsync(), data.subarray(5));
  });

  it('moves large overlapping ranges in both directions', () => {
    const model = noise(80 * MIB);
    const array = new Uint8Buffer(model);
    for (const args of [
      [5, 0],
      [0, 1001],
    ]) {
      assertSameBytes(array.copyWithin(...args).toArray(), model.copyWithin(...args));
    }
    array.dispose();
  });

  it('fills 64-bit values of any length, in device and in pinned memory', () => {
    for (const length of [1, 8191, 8193, 300_001]) {
      for (const Memory of [cuda.DeviceMemory, cuda.PinnedMemory]) {
        const array = new Float64Buffer(new Memory(8 * (length + 2))).fill(Math.PI, 1, -1);
        assertSameBytes(array.toArray(), new Float64Array(length + 2).fill(Math.PI, 1, -1));
      }
    }
  });

  it('fills a large range with 64 bits exactly, before and after its kernel has loaded', async () => {
    const array = new Int64Buffer(3 * 2 ** 20);
    for (const value of [0x0102030405060708n, -2n, 5n]) {
      const expected = new BigInt64Array(array.length).fill(value, 1, -3);
      assertSameBytes(array.fill(0n).fill(value, 1, -3).toArray(), expected);
      await sleep(250);
    }
  });

  it('has lengths past 2^32', () => {
    const array = Uint8Buffer.allocUnsafe(2 ** 32 + 16);
    array.fill(1, 0, 16).fill(7, 2 ** 32 - 2);
    array[2 ** 32 + 1] = 9;
    array.copyWithin(2 ** 32 + 2, 0, 1);
    assertValues(array.subarray(2 ** 32 - 1, 2 ** 32 + 4), [7, 7, 9, 1, 7]);
    assert.equal(array[1], 1);
    array.dispose();
  });

  it('iterates across chunks, and sees writes made meanwhile', () => {
    const values = Int32Array.from({ length: 40_000 }, (_, i) => i);
    assert.deepEqual([...new Int32Buffer(values)], [...values]);

    const array = new Int32Buffer([1, 0, 0, 0]);
    const seen = [];
    for (const value of array) array[seen.push(value)] = value * 2;
    assert.deepEqual(seen, [1, 2, 4, 8]);
  });

  it('shows its type, length, device and first values', () => {
    const array = Float32Buffer.from({ length: 100 }, (_, i) => i / 2);
    assert.equal(inspect(array.subarray(0, 3)), 'Float32Buffer(3) on device 0 [ 0, 0.5, 1 ]');
    assert.match(
      inspect(array),
      /^Float32Buffer\(100\) on device 0 \[ 0, .* 7\.5, \.\.\. 84 more \]$/,
    );
    assert.equal(inspect(new Int64Buffer([1n])), 'Int64Buffer(1) on device 0 [ 1n ]');
    array.dispose();
    assert.equal(inspect(array), 'Float32Buffer(100) on device 0 <disposed>');
  });

  itWithTwoDevices('stays on its device, and copies to another', () => {
    const array = new Int32Buffer([1, 2, 3], { device: 1 });
    const moved = array.slice({ device: cuda.devices[0] });
    assert.deepEqual([array.device, array.slice().device, moved.device], [1, 1, 0]);
    assert.equal(array.buffer.attributes().device, 1);
    assertValues(moved, [1, 2, 3]);
    assert.equal(cuda.CUDADevice.current.id, 0);
  });
});
