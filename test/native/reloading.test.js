'use strict';

// The JavaScript loaded many times in one process. test/package/tools.js uses real test runners.

const { inChild, itOnEmulator } = require('../support');

/** Runs `fn` in a child. It also gets `load()`, which loads cudajs anew and keeps no hold on it. */
function withLoads(fn, env) {
  const run = ({ assert, args }) => {
    const { createRequire } = require('node:module');
    const load = () => {
      for (const file of Object.keys(require.cache)) delete require.cache[file];
      const cuda = createRequire(`${process.cwd()}/`)('./lib');
      for (const file of Object.keys(require.cache)) delete require.cache[file];
      return cuda;
    };
    const collectUntil = async (condition) => {
      for (let tries = 0; !condition(); tries++) {
        assert.ok(tries < 5000, `Gave up waiting for ${condition}`);
        await require('node:timers/promises').setTimeout(2);
        globalThis.gc();
      }
    };
    return eval(args)({ assert, load, collectUntil });
  };
  return inChild(run, { args: `${fn}`, env });
}

describe('loading again', () => {
  it('gives each load its own errors and notifications', () =>
    withLoads(async ({ assert, load }) => {
      for (const cuda of [load(), load()]) {
        assert.throws(() => cuda.Uint8Buffer.allocUnsafe(2 ** 42), cuda.CUDAError);
        const array = cuda.Uint8Buffer.allocUnsafe(2 ** 26);
        const stream = new cuda.CUDAStream();
        for (let i = 0; i < 20; i++) stream.fill(array, i);
        await stream.finished();
        assert.equal(array.at(-1), 19);
      }
    }));

  it('releases what a load held once nothing refers to the load', () =>
    withLoads(async ({ assert, load, collectUntil }) => {
      const watcher = load();
      assert.equal(watcher.memoryStats().deviceBytes, 0);
      const loadAndLeave = () => {
        const cuda = load();
        cuda.kept = [
          new cuda.Uint8Buffer(2 ** 20),
          new cuda.PinnedMemory(4096),
          new cuda.RegisteredMemory(new SharedArrayBuffer(4096)),
        ];
        assert.ok(watcher.memoryStats().registeredBytes >= 4096);
        return new WeakRef(cuda.kept[2].arrayBuffer);
      };
      const registered = Array.from({ length: 5 }, loadAndLeave);
      // This empties the cache of what the last load required on first use.
      load();
      await collectUntil(() => {
        const { deviceBytes, pinnedBytes, registeredBytes } = watcher.memoryStats();
        return deviceBytes + pinnedBytes + registeredBytes === 0;
      });
      await collectUntil(() => registered.every((shared) => !shared.deref()));
    }));

  it("refuses another load's id, and does not take it for one of its own", () =>
    withLoads(({ assert }) => {
      const loadAddon = () => {
        delete require.cache[require.resolve('./lib/native/addon')];
        return require('./lib/native/addon').addon();
      };
      const [first, second] = [loadAddon(), loadAddon()];
      const [id] = [first, second].map((native) =>
        native.allocateDevice(native, 0, 4, false, false),
      );
      assert.equal(first.memoryDevice(id), 0);
      assert.throws(() => second.memoryDevice(id), /buffer comes from another load of cudajs/);
    }));
});

describe('settings in a copy of the environment', () => {
  itOnEmulator('are applied by the first load, and refused by name after that', () =>
    withLoads(({ assert, load }) => {
      const original = process.env;
      const countWith = (settings) => {
        process.env = { ...original, ...settings };
        return load().devices.length;
      };
      assert.throws(() => countWith({ CUDA_VISIBLE_DEVICES: '' }), /CUDA_ERROR_NO_DEVICE/);
      assert.equal(countWith({ CUDAJS_EMULATE_DEVICES: '5' }), 5);
      assert.equal(countWith({ CUDAJS_EMULATE_DEVICES: '5' }), 5);
      assert.equal(countWith({ CUDAJS_EMULATE_MEMORY_MB: '8192' }), 5);
      assert.throws(() => countWith({ CUDAJS_EMULATE_DEVICES: '1' }), {
        code: 'ERR_CUDAJS_SETTING_TOO_LATE',
        message:
          /CUDAJS_EMULATE_DEVICES is '1', but this process has already started CUDA with '5'/,
      });
      assert.throws(() => countWith({ CUDAJS_EMULATE: '0' }), /CUDAJS_EMULATE is '0'/);
    }),
  );

  it('do not trouble a Worker that inherits a change meant for child processes', () =>
    inChild(({ cuda, support }) => {
      const count = cuda.devices.length;
      process.env.CUDA_VISIBLE_DEVICES = '';
      return support.inWorker(
        ({ cuda, assert, args }) => assert.equal(cuda.devices.length, args),
        count,
      );
    }));
});
