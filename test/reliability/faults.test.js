'use strict';

// Faults that other bindings shipped. docs/reliability.md says where the other kinds are tested.

const assert = require('node:assert/strict');
const { spawnSync } = require('node:child_process');
const cuda = require('cudajs');
const gl = require('cudajs/gl');
const { decodeModule, encodeModule } = require('../../lib/compiler/module-format');
const support = require('../support');
const { loadGl } = require('../support/gl');

const { MIB, ROOT, assertSameBytes, assertValues, collect, emulator, inChild, itIf, noise } =
  support;
const { Int32Buffer, Uint8Buffer } = cuda;

/** An ordinary user who can run the project, for when the tests run as root. */
function ordinaryUser() {
  if (process.getuid() !== 0) return process.getuid();
  const script = "process.exit(require('./').isAvailable() ? 0 : 1)";
  return spawnSync(process.execPath, ['-e', script], { cwd: ROOT, uid: 65534 }).status === 0
    ? 65534
    : undefined;
}

describe('a fault of other bindings is ruled out:', () => {
  const uid = ordinaryUser();

  itIf(uid, 'an ordinary user who can reach the project')(
    'sharing that needs ptrace rights',
    async () => {
      const sibling = async ({ cuda, assert, send, receive, args: isExporter }) => {
        const descriptors = () => require('node:fs').readdirSync('/proc/self/fd').length;
        let early;
        for (let i = 1; i <= 1000; i++) {
          if (isExporter) {
            const array = new cuda.Int32Buffer([i]);
            const handle = array.getIpcHandle();
            send(handle);
            await receive();
            assert.equal(array[0], -i);
            handle.close();
            array.dispose();
          } else {
            send('ready');
            const array = cuda.CUDAArray.fromIpcHandle(await receive());
            array.fill(-array[0]).dispose();
          }
          if (i % 100 === 0) cuda.trimMemory();
          if (i === 100) early = descriptors();
        }
        assert.ok(descriptors() <= early, `${descriptors()} descriptors, from ${early}`);
        if (!isExporter) send('ready');
        console.log('shared');
      };
      const [exporter, importer] = [true, false].map((args) =>
        support.startChild(sibling, { args, uid }),
      );
      await importer.receive();
      for (let i = 0; i < 1000; i++) {
        importer.send(await exporter.receive());
        exporter.send(await importer.receive());
      }
      const outputs = await Promise.all([exporter.done, importer.done]);
      for (const output of outputs) assert.match(output, /^shared$/m);
    },
  );

  support.itWithTwoDevices('freeing in the wrong context', async () => {
    const { driver } = cuda;
    const address = cuda.devices[1].callInContext(() => Uint8Buffer.allocUnsafe(64 * MIB).address);
    const findDevice = () =>
      cuda.devices[1].callInContext(() =>
        driver.cuPointerGetAttribute(driver.CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, address),
      );
    assert.equal(findDevice(), 1);
    cuda.devices[0].activate();
    await collect();
    cuda.trimMemory();
    assert.throws(findDevice, { code: 'CUDA_ERROR_INVALID_VALUE' });
    assert.equal(cuda.CUDADevice.current.id, 0);
  });

  it('a range that is partly registered', async () => {
    const data = noise(2 * MIB);
    cuda.devices[0].activate();
    cuda.driver.cuMemHostRegister(data, MIB, 0);
    const array = new Uint8Buffer(data);
    const expected = data.slice();
    await array.copyIntoAsync(data.fill(0));
    assertSameBytes(data, expected);
    cuda.driver.cuMemHostUnregister(data);
  });

  it('code that is newer than the driver', () => {
    const built = decodeModule(cuda.buildModule('__global__ void k() {}'));
    assert.throws(
      () => cuda.loadModule(encodeModule({ ...built, nvrtc: 99000 })),
      /built with CUDA 99.0, and this driver supports CUDA \d+\.\d/,
    );
    const UNSUPPORTED_PTX_VERSION = 222;
    if (cuda.isEmulated()) emulator.failCall('cuModuleLoadDataEx', 0, UNSUPPORTED_PTX_VERSION);
    const ptx = '.version 9.9\n.target sm_75\n.address_size 64\n.entry k() { ret; }';
    assert.throws(
      () => cuda.loadModule(ptx),
      /as PTX 9.9, which is newer than this driver's CUDA \d+\.\d/,
    );
  });

  it('an opaque error for mapped memory, or a context on another GPU', () => {
    const context = gl.createContext();
    const name = loadGl().createBuffer(new Int32Array(1));
    gl.withMapped([gl.registerBuffer(name)], ([memory]) =>
      assert.throws(
        () => new Int32Buffer(memory).getIpcHandle(),
        /MappedGLMemory cannot be exported.*slice/,
      ),
    );
    if (cuda.isEmulated()) {
      const NO_DEVICE = 100;
      emulator.failCall('cuGLGetDevices', 0, NO_DEVICE);
      assert.throws(
        () => gl.registerBuffer(name, { device: 1 }),
        /current GL context, on ".+", does not run on that CUDA device/,
      );
    }
    context.dispose();
  });

  it('a collection for each allocation', () =>
    inChild(async ({ cuda, assert }) => {
      const { PerformanceObserver, constants } = require('node:perf_hooks');
      const live = Array.from({ length: 2e6 }, (_, i) => ({ i }));
      cuda.Uint8Buffer.allocUnsafe(1).dispose();
      globalThis.gc();
      const kinds = [];
      new PerformanceObserver((list) =>
        kinds.push(...list.getEntries().map(({ detail }) => detail.kind)),
      ).observe({ type: 'gc' });
      const fullCollections = async () => {
        await require('node:timers/promises').setTimeout(50);
        return kinds.filter((kind) => kind === constants.NODE_PERFORMANCE_GC_MAJOR).length;
      };
      const before = await fullCollections();
      for (let i = 0; i < 2000; i++) cuda.Uint8Buffer.allocUnsafe(2 ** 29).dispose();
      assert.equal(await fullCollections(), before);
      cuda.trimMemory();
      assert.ok((await fullCollections()) > before && live.length > 0);
    }));

  it('a silent copy where external buffers are forbidden', () =>
    inChild(({ cuda, assert }) => {
      require('./test/support/shortage').forbidExternalBuffers();
      for (const memory of [new cuda.PinnedMemory(8), new cuda.ManagedMemory(8)]) {
        assert.throws(() => memory.arrayBuffer, /forbids an ArrayBuffer.*RegisteredMemory/);
        assert.equal(new cuda.Uint8Buffer(memory).fill(2)[7], 2);
      }
      assert.equal(new cuda.RegisteredMemory(new SharedArrayBuffer(8)).arrayBuffer.byteLength, 8);
      cuda.devices[0].reset();
    }));

  it('a pointer that outlives a shrink or a transfer', async () => {
    const array = new Uint8Buffer(64 * MIB);
    const resizable = new ArrayBuffer(array.length, { maxByteLength: array.length });
    const copy = array.copyIntoAsync(new Uint8Array(resizable));
    setImmediate(() => resizable.resize(0));
    await assert.rejects(copy, /detached or shrunk/);

    const pinned = new cuda.PinnedMemory(MIB);
    new Uint8Buffer(pinned).fill(6);
    let moved = pinned.arrayBuffer;
    try {
      moved = structuredClone(moved, { transfer: [moved] });
    } catch (error) {
      assert.equal(error.name, 'DataCloneError');
    }
    pinned.dispose();
    await collect();
    cuda.trimMemory();
    assert.equal(new Uint8Array(moved).at(-1), 6);
  });

  it('managed memory that the machine cannot hold', () => {
    assert.throws(() => new cuda.ManagedMemory(2 ** 52), /more than the device and the host have/);
  });

  it('a getter that launches in the middle of a launch', () => {
    const kernel = cuda.compile('__global__ void k(int *x, int *y) { *x += 1; }').kernel('k');
    const [x, y] = [new Int32Buffer(1), new Int32Buffer(1)];
    const sly = {
      byteLength: 4,
      get ptr() {
        kernel.launch({ grid: 1, block: 1 }, y, y);
        return y.address;
      },
    };
    assert.throws(() => kernel.launch({ grid: 1, block: 1 }, x, sly), /A getter launched/);
    assertValues(x, [0]);
  });

  for (const [runtime, ...args] of [['bun'], ['deno', 'run', '--allow-all']]) {
    itIf(
      !spawnSync(runtime, ['--version']).error && !support.IS_SANITIZED,
      `${runtime} on the PATH, and no sanitizer`,
    )(`finalizers at odd times, on ${runtime}`, () => {
      const options = { cwd: ROOT, encoding: 'utf8', timeout: 50_000 };
      const { status, stdout, stderr } = spawnSync(
        runtime,
        [...args, 'test/support/lifetimes.js'],
        options,
      );
      assert.deepEqual([status, stdout], [0, 'done\n'], stderr);
    });
  }
});
