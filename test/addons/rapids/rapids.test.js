'use strict';

const assert = require('node:assert/strict');
const cuda = require('cudajs');
const { createContext } = require('cudajs/gl');
const rapids = require('cudajs/rapids');
const { DISPOSED, assertValues, collect, inChild, stall, until } = require('../../support');
const { GL, loadGl } = require('../../support/gl');

const { CUDA, DeviceMemory, Float32Buffer, Int32Buffer, Uint8Buffer, driver, runtime } = rapids;

describe('cudajs/rapids', () => {
  it('makes arrays in every way, which pass between the entries', () => {
    const host = Float32Array.of(1, 2, 3);
    const sources = [
      [1, 2, 3],
      new Set([1, 2, 3]),
      host,
      host.buffer,
      new DataView(host.buffer),
      Int16Array.of(1, 2, 3),
      new cuda.Float32Buffer(host),
    ];
    for (const source of sources) assertValues(new Float32Buffer(source), [1, 2, 3]);

    const array = new Float32Buffer(host);
    const view = new Float32Buffer(array.buffer, 4, 1).fill(9);
    assertValues(array, [1, 9, 3]);
    assert.ok(view.buffer === array.buffer && array.subarray(1).buffer === array.buffer);
    assert.equal(array.slice(1).byteOffset, 0);
    assert.deepEqual(
      [
        array.TypedArray,
        Float32Buffer.TypedArray,
        array[Symbol.species],
        Float32Buffer[Symbol.species],
        array.subarray(1).constructor,
      ],
      [Float32Array, Float32Array, Float32Buffer, Float32Buffer, Float32Buffer],
    );
    for (const Class of [rapids.MemoryView, cuda.Float32Buffer]) assert.ok(array instanceof Class);
    assert.ok(sources.at(-1) instanceof Float32Buffer && array.buffer instanceof DeviceMemory);
    assert.ok(!(array instanceof Int32Buffer || array instanceof class extends Float32Buffer {}));
  });

  it('moves raw bytes through a byte view', () => {
    const words = Uint16Array.of(0x0201, 0x0403);
    const onDevice = new rapids.Uint16Buffer(words);
    const plain = { buffer: onDevice.buffer, byteOffset: 0, byteLength: 4 };
    for (const source of [words, new DataView(words.buffer), onDevice, plain]) {
      assertValues(new Uint8Buffer(source), [1, 2, 3, 4]);
      const bytes = new Uint8Buffer(5);
      bytes.set(source, 1);
      assertValues(bytes, [0, 1, 2, 3, 4]);
    }
    const back = new Uint16Array(2);
    new Uint8Buffer([1, 2, 3, 4]).copyInto(back);
    assert.deepEqual(back, words);
    onDevice.dispose();
    assert.throws(() => new Uint8Buffer(onDevice), DISPOSED);
  });

  it('cuts a long source short', () => {
    const array = new Int32Buffer(3);
    array.set([1, 2, 3, 4], 1);
    assertValues(array, [0, 1, 2]);
    array.set(new Int32Buffer([5, 6, 7, 8]));
    assertValues(array, [5, 6, 7]);
    assert.throws(() => array.set([1], 4), RangeError);
  });

  it('gives the right result where the old package did not', () => {
    assert.deepEqual(rapids.clampRange(5, -7), [0, 5]);
    const [array, target, wide] = [new Int32Buffer([1, 2]), [7, 7, 7], new rapids.Float64Buffer(2)];
    array.copyInto(target, 1).copyInto(wide);
    assert.deepEqual(target, [7, 1, 2]);
    assertValues(wide, [1, 2]);
    assert.throws(() => new Int32Buffer(array.buffer, 4, 2), RangeError);
    assert.throws(
      () => runtime.cudaMemcpy(array, new Uint8Array(9), 9),
      /target must have 9 bytes, but has 8/,
    );
  });

  it('shares whole allocations by either package’s JSON', async () => {
    const array = new Float32Buffer([1, 2, 3, 4, 5]);
    const text = String(array.subarray(1, 3).getIpcHandle());
    const { device, byteOffset, byteLength, handle } = JSON.parse(text);
    assert.deepEqual([device, byteOffset, byteLength, handle.length], [0, 4, 8, 64]);
    assertValues(cuda.CUDAArray.fromIpcHandle(text), [2, 3]);
    const offset = new rapids.IpcHandle(array.buffer, 8);
    assert.deepEqual(
      [offset.buffer, offset.byteOffset, [...offset.handle]],
      [array.buffer, 8, handle],
    );

    await inChild(
      ({ assert, args: [text, old] }) => {
        const { Float32Buffer, IpcMemory } = require('cudajs/rapids');
        for (const form of [
          old.handle,
          Uint8Array.from(old.handle),
          old,
          JSON.stringify(old),
          text,
        ]) {
          const memory = new IpcMemory(form);
          const all = new Float32Buffer(memory);
          assert.equal(all.length, 5);
          all[4]++;
          memory.close();
        }
      },
      { args: [text, { device, byteOffset, handle }] },
    );
    assertValues(array, [1, 2, 3, 4, 10]);
  });

  it('ends an export when its buffer is collected', async () => {
    await collect();
    const before = cuda.memoryStats().exportedBytes;
    const kept = [new DeviceMemory(1000)];
    for (let i = 0; i < 3; i++) new rapids.IpcHandle(kept[0]);
    await collect();
    assert.equal(cuda.memoryStats().exportedBytes, before + 1000);
    kept.pop();
    await collect();
    await until(() => cuda.memoryStats().exportedBytes <= before);
  });

  it('takes memory from an allocator', () => {
    const made = [];
    rapids.setDefaultAllocator((bytes) => made[made.push(new DeviceMemory(bytes)) - 1]);
    try {
      assert.equal(new Int32Buffer(3).buffer, made[0]);
    } finally {
      rapids.setDefaultAllocator(null);
    }
    assert.throws(() => rapids.setDefaultAllocator({}), TypeError);
  });

  it('describes devices', () => {
    const { Device, devices } = rapids;
    const [first] = devices;
    assert.deepEqual([Device.numDevices, Device.activeDeviceId], [cuda.devices.length, 0]);
    assert.equal(first.pciBusId, parseInt(first.pciBusName.split(':')[1], 16));
    const { uuid, clockRate } = first.getProperties();
    assert.ok(uuid instanceof ArrayBuffer && clockRate >= 0);
    assert.equal(Buffer.from(uuid).toString('hex'), first.uuid.replace(/GPU|-/g, ''));

    const last = new Device(devices.length - 1);
    let seen;
    assert.equal(
      last.callInContext(async () => (seen = Device.activeDeviceId)),
      last,
    );
    assert.equal(seen, last.id);
    assert.equal(first.activate().synchronize(), first);
  });

  it('copies and fills, blocking or on a stream', () => {
    const [a, b, host] = [new DeviceMemory(4), new Uint8Buffer(4), new Uint8Array(4)];
    runtime.cudaMemcpy(a, Uint8Array.of(1, 2, 3, 4), 4);
    const stream = runtime.create();
    stall({ device: 0, handle: stream }, 30);
    runtime.cudaMemset(a.ptr + 1, 9, 2, stream);
    runtime.cudaMemcpy(b, a, 3, stream);
    runtime.cudaMemcpy(host.buffer, b, 4, stream);
    assert.deepEqual([...host], [1, 9, 9, 0]);
    runtime.synchronize(stream);
    runtime.destroy(stream);
    assert.throws(() => runtime.destroy(stream), RangeError);
    const { free, total } = runtime.cudaMemGetInfo();
    assert.ok(free > 0 && free < total);
  });

  it('describes pointers', () => {
    const [device, pinned, managed] = [DeviceMemory, rapids.PinnedMemory, rapids.ManagedMemory].map(
      (Class) => new Class(8),
    );
    const describe = runtime.cudaPointerGetAttributes;
    assert.deepEqual(describe(device), { type: 2, device: 0, hptr: 0, dptr: device.ptr });
    assert.deepEqual(
      [pinned, managed, new Uint8Array(8)].map((memory) => describe(memory).type),
      [1, 3, 0],
    );
    const { IS_MANAGED, BUFFER_ID } = driver.PointerAttributes;
    assert.deepEqual(
      [device, managed].map((memory) => driver.cuPointerGetAttribute(memory, IS_MANAGED)),
      [false, true],
    );
    assert.equal(driver.cuPointerGetAttribute(device, BUFFER_ID), device.attributes().bufferId);
    for (const [name, value] of Object.entries(driver.PointerAttributes)) {
      assert.equal(value, cuda.driver[`CU_POINTER_ATTRIBUTE_${name}`]);
    }
  });

  it('maps GL objects by number', () => {
    const context = createContext();
    const gl = loadGl();
    const name = gl.createBuffer(new Int32Array(2));
    assert.ok(runtime.cudaGLGetDevices(0).includes(0));
    const { NONE, READ_ONLY } = runtime.GraphicsRegisterFlags;
    const resources = [
      runtime.cudaGraphicsGLRegisterBuffer(name, NONE),
      runtime.cudaGraphicsGLRegisterImage(gl.createCanvas(3, 2), GL.RENDERBUFFER, READ_ONLY),
    ];
    runtime.cudaGraphicsMapResources([]);
    runtime.cudaGraphicsMapResources(resources);
    const memory = runtime.cudaGraphicsResourceGetMappedPointer(resources[0]);
    assert.ok(
      memory instanceof rapids.MappedGLMemory && new rapids.MappedGLMemory(resources[0]) === memory,
    );
    new Int32Buffer(memory).set([4, 5]);
    const { ary, ...shape } = runtime.cudaGraphicsResourceGetMappedArray(resources[1]);
    assert.ok(ary > 0);
    assert.deepEqual(shape, {
      ...{ width: 3, height: 2, depth: 1, byteLength: 24, bytesPerElement: 4 },
      ...{ channelFormatX: 8, channelFormatY: 8, channelFormatZ: 8, channelFormatW: 8 },
      channelFormatKind: CUDA.ChannelFormatKind.UNSIGNED,
    });
    runtime.cudaGraphicsUnmapResources(resources);
    assert.deepEqual([...gl.readBuffer(name, new Int32Array(2))], [4, 5]);
    assert.throws(() => new rapids.MappedGLMemory(resources[0]), /a buffer that is mapped/);
    resources.forEach((resource) => runtime.cudaGraphicsUnregisterResource(resource));
    assert.throws(() => runtime.cudaGraphicsMapResources(resources), /one that is registered/);
    context.dispose();
  });

  it('mirrors and converts images', () => {
    const [image, out] = [new Int32Buffer([1, 2, 3, 4]), new Int32Buffer(4)];
    [
      [3, 4, 1, 2],
      [2, 1, 4, 3],
      [4, 3, 2, 1],
    ].forEach((expected, axis) => {
      CUDA.rgbaMirror(2, 2, axis, image, out.buffer);
      assertValues(out, expected);
    });
    CUDA.rgbaMirror(2, 2, 0, image);
    assertValues(image, [3, 4, 1, 2]);

    const planes = new Uint8Buffer(6);
    const red = new Uint8Buffer(Array(4).fill([0, 0, 255, 255]).flat());
    CUDA.bgraToYCrCb420(planes, red, 2, 2);
    assertValues(planes, [81, 81, 81, 81, 240, 90]);
  });

  it('has the constants, the arithmetic and the predicates', () => {
    assert.deepEqual([rapids.addon, CUDA.IPC_HANDLE_SIZE, CUDA.VERSION], [CUDA, 64, 13000]);
    assert.equal(CUDA.getDriverVersion(), cuda.driver.cuDriverGetVersion());
    const { abs, max, pow, sqrt, floor } = CUDA.Math;
    assert.deepEqual(
      [abs(-(2n ** 60n) - 1n), max(1n, 2), pow(2, 3n), sqrt(17n), floor(1.5)],
      [2n ** 60n + 1n, 2n, 8, 4n, 1],
    );

    const array = new Int32Buffer(1);
    const examples = {
      isArrayBufferLike: new SharedArrayBuffer(1),
      isArrayBufferView: array,
      isArrayLike: array,
      isAsyncIterable: (async function* () {})(),
      isBigInt: 1n,
      isBoolean: false,
      isFunction: Map,
      isIterable: array,
      isIteratorResult: [].values().next(),
      isMemoryLike: array.buffer,
      isNumber: 0,
      isObject: [],
      isPromise: Promise.resolve(),
    };
    for (const [name, value] of Object.entries(examples)) {
      assert.deepEqual(
        [value, null, name === 'isObject' ? 'x' : {}].map(rapids[name]),
        [true, false, false],
        name,
      );
    }
  });
});
