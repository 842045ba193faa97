'use strict';

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const cuda = require('cudajs');
const {
  DISPOSED,
  MIB,
  allocateForeign,
  assertHeld,
  assertValues,
  collect,
  hold,
  inChild,
  itWithTwoDevices,
  letGo,
  startChild,
} = require('../support');

const { CUDAArray, CUDAEvent, CUDAStream, Float32Buffer, Int32Buffer, Uint8Buffer } = cuda;
const fixture = (name) =>
  JSON.parse(fs.readFileSync(path.join(__dirname, '../fixtures', name), 'utf8'));

describe('sharing memory', () => {
  it('carries each view’s offset, length and type, and shares writes both ways', async () => {
    const array = Int32Buffer.from({ length: 10 }, (_, i) => i);
    const handles = [
      array.subarray(2, 4).getIpcHandle(),
      new Uint8Buffer(array.buffer, 28, 2).getIpcHandle(),
    ];
    const child = startChild(
      async ({ cuda, assert, args, send, receive }) => {
        const [first, second] = args.map((handle) => cuda.CUDAArray.fromIpcHandle(handle));
        assert.ok(first instanceof cuda.Int32Buffer && first.buffer instanceof cuda.IpcMemory);
        assert.deepEqual([[...first], [...second], second.dtype], [[2, 3], [7, 0], 'uint8']);
        assert.throws(() => first.getIpcHandle(), /IpcMemory cannot be exported again/);
        first.fill(-1).buffer.close();
        cuda.trimMemory();
        send('written');
        await receive();
        assert.deepEqual([...second], [99, 0]);
      },
      { args: handles },
    );
    await child.receive();
    assertValues(array.subarray(1, 5), [1, -1, -1, 4]);
    array[7] = 99;
    child.send('written');
    await child.done;
    handles.forEach((handle) => handle.close());
  });

  it('gives a second view in the exporting process', () => {
    const array = new Float32Buffer([1, 2, 3]);
    const handle = array.subarray(1).getIpcHandle();
    assert.equal(handle.buffer, array.buffer);
    for (const form of [
      handle,
      handle.toJSON(),
      `\uFEFF${JSON.stringify(handle, null, 2)}\r\n`,
      structuredClone(handle),
    ]) {
      const view = Float32Buffer.fromIpcHandle(form);
      assert.equal(view.address, array.address + 4);
      view[0] += 1;
      view.dispose();
    }
    assertValues(array, [1, 6, 3]);
    assert.equal(new cuda.IpcMemory(handle).ptr, array.address);

    const json = handle.toJSON();
    handle.close();
    assert.throws(() => CUDAArray.fromIpcHandle(handle), DISPOSED);
    assert.throws(() => CUDAArray.fromIpcHandle(json), /it was closed/);
  });

  it('keeps the memory until the handle is closed, and never reuses it', async () => {
    cuda.trimMemory();
    const before = cuda.memoryStats();
    const handle = cuda.scope(() => new Int32Buffer(1024).fill(42).getIpcHandle());
    await collect();
    for (let i = 0; i < 10; i++) new Int32Buffer(1024).fill(i).dispose();
    cuda.trimMemory();
    assert.equal(cuda.memoryStats().exportedBytes, before.exportedBytes + 4096);
    await inChild(
      ({ cuda, assert, args }) =>
        assert.deepEqual(
          cuda.CUDAArray.fromIpcHandle(args).toArray(),
          new Int32Array(1024).fill(42),
        ),
      { args: handle },
    );
    handle.close();
    const { exportedBytes, cachedBytes } = cuda.memoryStats();
    assert.deepEqual([exportedBytes, cachedBytes], [before.exportedBytes, 0]);
  });

  it('warns once when a dropped handle is all that holds a buffer', async () => {
    const output = await inChild(async ({ cuda, assert, support }) => {
      const held = new cuda.Int32Buffer([1]);
      held.getIpcHandle();
      await support.collect();
      console.error('held');
      const texts = [5, 6].map((value) =>
        JSON.stringify(new cuda.Int32Buffer([value, 0]).getIpcHandle()),
      );
      await support.collect();
      await support.collect();
      assert.deepEqual(
        [held[0], ...texts.map((text) => cuda.CUDAArray.fromIpcHandle(text)[0])],
        [1, 5, 6],
      );
    });
    assert.match(output, /^held\n.*CUDAJS_UNCLOSED_EXPORT.*8 bytes/);
    assert.equal(output.match(/CUDAJS_UNCLOSED_EXPORT/g).length, 1);
  });

  it('shows no bytes that an earlier owner left', async () => {
    const handles = [
      [2 * MIB, { isolated: true }, 5],
      [4096, {}, 3900],
    ].map(([size, options, used]) => {
      const earlier = new Uint8Buffer(size).fill(0xee);
      const { address } = earlier;
      earlier.dispose();
      const array = new Uint8Buffer(used, options);
      assert.equal(array.address, address);
      return array.getIpcHandle();
    });
    await inChild(
      ({ cuda, assert, args }) => {
        const wholes = args.map((handle) =>
          new cuda.Uint8Buffer(new cuda.IpcMemory(handle)).toArray(),
        );
        assert.deepEqual(
          wholes.map((bytes) => [bytes.length, bytes.some(Boolean)]),
          [
            [2 ** 21, false],
            [4096, false],
          ],
        );
      },
      { args: handles },
    );
    handles.forEach((handle) => handle.close());
  });

  it('exports foreign memory at its offset in the allocation', async () => {
    const block = allocateForeign(1024);
    const array = new Int32Buffer({ ptr: block.ptr + 512, byteLength: 16 }, 4, 2).fill(8);
    const handle = array.getIpcHandle();
    assert.equal(handle.byteOffset, 516);
    assert.equal(CUDAArray.fromIpcHandle(handle).address, array.address);
    await inChild(
      ({ cuda, assert, args }) => assert.deepEqual([...cuda.CUDAArray.fromIpcHandle(args)], [8, 8]),
      { args: handle },
    );
    handle.close();
    block.dispose();
  });

  it('names the kind that cannot be exported, and what to use', () => {
    for (const memory of [
      new cuda.PinnedMemory(4),
      new cuda.ManagedMemory(4),
      new cuda.RegisteredMemory(new SharedArrayBuffer(4)),
    ]) {
      assert.throws(
        () => new Uint8Buffer(memory).getIpcHandle(),
        RegExp(`${memory.constructor.name} cannot be exported.*slice`),
      );
    }
    const disguised = new cuda.PinnedMemory(4);
    assert.throws(
      () => new Uint8Buffer({ ptr: disguised.ptr, byteLength: 4 }).getIpcHandle(),
      /cannot be exported/,
    );
    disguised.dispose();
  });

  it('says when the exporter has died', async () => {
    const child = startChild(({ cuda, send, receive }) => {
      send(new cuda.Int32Buffer(4).getIpcHandle());
      receive();
    });
    const handle = await child.receive();
    await child.kill();
    assert.throws(() => CUDAArray.fromIpcHandle(handle), {
      name: 'CUDAError',
      message: RegExp(`process ${child.pid} has exited`),
    });
  });

  itWithTwoDevices('finds the device by UUID', async () => {
    const handles = [0, 1].map((device) =>
      new Int32Buffer([device + 10], { device }).getIpcHandle(),
    );
    await inChild(
      ({ cuda, assert, args }) => {
        const array = cuda.CUDAArray.fromIpcHandle(args[1]);
        assert.deepEqual([array.device, array[0]], [0, 11]);
        assert.throws(() => cuda.CUDAArray.fromIpcHandle(args[0]), /CUDA_VISIBLE_DEVICES/);
      },
      { args: handles, env: { CUDA_VISIBLE_DEVICES: '1' } },
    );
    handles.forEach((handle) => handle.close());
  });
});

describe('sharing events', () => {
  it('orders another process’s stream', async () => {
    const [array, event] = [new Int32Buffer(2), new CUDAEvent({ interprocess: true })];
    const handles = [array.getIpcHandle(), event.getIpcHandle()];
    const child = startChild(
      async ({ cuda, assert, args, send, receive }) => {
        const [shared, written] = [
          cuda.CUDAArray.fromIpcHandle(args[0]),
          cuda.CUDAEvent.fromIpcHandle(args[1]),
        ];
        const [stream, copy] = [new cuda.CUDAStream(), new cuda.Int32Buffer(2)];
        send('ready');
        await receive();
        assert.equal(written.query(), false);
        stream.wait(written).copy(copy, shared);
        send('waiting');
        await written.finished();
        assert.deepEqual([...copy], [5, 5]);
      },
      { args: handles },
    );
    await child.receive();
    hold(new CUDAStream()).fill(array, 5).record(event);
    child.send('queued');
    await child.receive();
    letGo();
    await child.done;
    handles.forEach((handle) => handle.close());
  });

  it('gives the same event in the exporting process', () => {
    const event = new CUDAEvent({ interprocess: true });
    const handle = event.getIpcHandle();
    const opened = CUDAEvent.fromIpcHandle(handle);
    hold(new CUDAStream()).record(event);
    event.dispose();
    handle.close();
    assertHeld(opened);
    assert.equal(opened.synchronize().query(), true);
    assert.throws(() => new CUDAEvent().getIpcHandle(), /interprocess: true/);
  });

  it('lets a process give up on a recorder that was killed', () =>
    inChild(async ({ cuda, assert, support }) => {
      const recorder = support.startChild(({ cuda, support, send, receive }) => {
        const event = new cuda.CUDAEvent({ interprocess: true });
        support.stall(new cuda.CUDAStream(), 30_000).record(event);
        send(event.getIpcHandle());
        receive();
      });
      const event = cuda.CUDAEvent.fromIpcHandle(await recorder.receive());
      const controller = new AbortController();
      const outcome = event.finished({ signal: controller.signal }).catch((error) => error.name);
      await recorder.kill();
      setTimeout(() => controller.abort(), 50);
      // A driver may also count a dead process's record as complete.
      assert.ok(['AbortError', undefined].includes(await outcome));
    }));
});

describe('the handle format', () => {
  let handle;
  before(() => (handle = new Float32Buffer(8).subarray(2, 5).getIpcHandle()));
  after(() => handle.close());

  it('still writes and reads format 1', () => {
    const event = new CUDAEvent({ interprocess: true }).getIpcHandle();
    for (const [live, stored, Class] of [
      [handle, fixture('ipc-memory-v1.json'), CUDAArray],
      [event, fixture('ipc-event-v1.json'), CUDAEvent],
    ]) {
      // These three name things that end with their process.
      const revived = {
        ...stored,
        deviceUuid: live.deviceUuid,
        pid: process.pid,
        handle: [...live.handle],
      };
      assert.deepEqual(live.toJSON(), revived);
      assert.ok(Class.fromIpcHandle({ ...revived, addedLater: true }) instanceof Class);
    }
    event.close();
  });

  it('carries a shape that fits', () => {
    const array = new Float32Buffer(6);
    const shaped = array.getIpcHandle({ shape: [2, 3] });
    assert.deepEqual(JSON.parse(JSON.stringify(shaped)).shape, [2, 3]);
    assert.equal(CUDAArray.fromIpcHandle(shaped).length, 6);
    shaped.close();
    assert.throws(() => array.getIpcHandle({ shape: [4, 2] }), /6 elements, but got \[4,2\]/);
    assert.throws(() => array.getIpcHandle({ shape: [-2, -3] }), /shape\[0\] must be an integer/);
    assert.throws(() => array.getIpcHandle({ shape: 6 }), /shape must be an array/);
  });

  it('is not needed for the driver’s bare bytes', async () => {
    const event = new CUDAEvent({ interprocess: true });
    const handles = [new Int32Buffer([1, 2, 3]).getIpcHandle(), event.getIpcHandle()];
    await inChild(
      ({ cuda: { CUDAArray, CUDAEvent, Int32Buffer }, assert, args: [memory, event] }) => {
        const bytes = Buffer.from(memory.handle);
        const tail = Int32Buffer.fromIpcHandle(bytes, { length: 2, byteOffset: 4 });
        assert.deepEqual([...tail], [2, 3]);
        const head = CUDAArray.fromIpcHandle(memory.handle, { type: 'uint8', length: 2 });
        assert.deepEqual([...head], [1, 0]);
        assert.equal(CUDAEvent.fromIpcHandle(Uint8Array.from(event.handle)).query(), true);
        for (const [open, message] of [
          [() => Int32Buffer.fromIpcHandle(bytes), /length must be a number/],
          [() => CUDAArray.fromIpcHandle(bytes, { length: 1 }), /type must be a class/],
          [() => Int32Buffer.fromIpcHandle(bytes, { length: 1e6 }), /its allocation has/],
          [() => Int32Buffer.fromIpcHandle(bytes.subarray(2), { length: 1 }), /must be 64/],
          [() => Int32Buffer.fromIpcHandle(memory, { length: 1 }), /for the bare 64 bytes/],
        ]) {
          assert.throws(open, message);
        }
      },
      { args: handles },
    );
    handles.forEach((each) => each.close());
  });

  it('refuses what is malformed, by field', () => {
    const json = handle.toJSON();
    const cases = [
      [{ version: 2 }, /format 2.*Upgrade cudajs/],
      [{ version: undefined }, /handle.version must be a number/],
      [{ kind: 'event' }, /handle.kind must be 'memory', but got 'event'/],
      [{ handle: json.handle.slice(1) }, /handle.handle.length must be 64, but got 63/],
      [{ handle: json.handle.with(3, 256) }, /handle.handle\[3\] must be an integer from 0 to 255/],
      [{ handle: 'abc' }, /handle.handle must be an array/],
      [{ handle: Array(64).fill(0) }, /bytes are damaged/],
      [{ deviceUuid: 'GPU-0' }, /cannot see/],
      [{ dtype: 'constructor' }, /handle.dtype must be one of/],
      [{ byteOffset: 2 }, /handle.byteOffset must be a multiple of 4/],
      [{ byteOffset: -4 }, /handle.byteOffset must be an integer of 0 or more/],
      [{ byteLength: 2 ** 40 }, /its allocation has 512/],
    ];
    for (const [change, message] of cases)
      assert.throws(() => CUDAArray.fromIpcHandle({ ...json, ...change }), message);
    for (const input of [undefined, 5, '{"version":', 'null']) {
      assert.throws(
        () => CUDAArray.fromIpcHandle(input),
        /handle must be an IPC handle or its JSON/,
      );
    }
    assert.throws(() => Int32Buffer.fromIpcHandle(json), /handle.dtype must be 'int32'/);
    assert.throws(() => CUDAEvent.fromIpcHandle(json), /handle.kind must be 'event'/);
  });
});
