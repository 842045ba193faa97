'use strict';

const { inChild, itOnEmulator } = require('../support');

/**
 * Runs `fn` in a child. It also gets `collects(work)`, which says whether a full collection happened
 * during `work`, and `allocate(count, mebibytes)`.
 */
function watchingCollections(fn, env) {
  const run = async ({ cuda, assert, args }) => {
    const allocate = (count, mebibytes) =>
      Array.from({ length: count }, () => cuda.Uint8Buffer.allocUnsafe(mebibytes * 2 ** 20));
    const collects = async (work) => {
      globalThis.gc();
      const canary = new WeakRef({});
      await new Promise(setImmediate);
      work();
      return canary.deref() === undefined;
    };
    await eval(args)({ cuda, assert, allocate, collects });
  };
  return inChild(run, { args: `${fn}`, env });
}

const DEVICES_OF_8_GIB = { CUDAJS_EMULATE_MEMORY_MB: '8192' };

describe('forced collections', () => {
  it('spare a scope with a large peak, and the same peak disposed by hand', () =>
    watchingCollections(async ({ cuda, assert, allocate, collects }) => {
      for (let run = 0; run < 3; run++) {
        assert.equal(await collects(() => cuda.scope(() => void allocate(24, 128))), false);
        assert.equal(await collects(() => allocate(24, 128).forEach((a) => a.dispose())), false);
      }
    }));

  it('spare a program that disposes many streams and much pinned memory', () =>
    watchingCollections(async ({ cuda, assert, collects }) => {
      const work = () =>
        [
          ...Array.from({ length: 300 }, () => new cuda.CUDAStream()),
          ...Array.from({ length: 10 }, () => new cuda.PinnedMemory(2 ** 25)),
        ].forEach((resource) => resource.dispose());
      assert.equal(await collects(work), false);
    }));

  it('spare a program that registers again what it has just disposed', () =>
    watchingCollections(async ({ cuda, assert, collects }) => {
      const shared = new SharedArrayBuffer(4096);
      const work = () => {
        for (let i = 0; i < 20; i++) new cuda.RegisteredMemory(shared).dispose();
      };
      assert.equal(await collects(work), false);
    }));

  itOnEmulator('spare a program that runs short only because of the cache', () =>
    watchingCollections(
      async ({ assert, allocate, collects }) => {
        allocate(1, 24)[0].dispose();
        assert.equal(await collects(() => allocate(1, 88)[0].dispose()), false);
      },
      { CUDAJS_EMULATE_MEMORY_MB: '100' },
    ),
  );

  itOnEmulator('come later inside a scope, and only once for a peak that repeats', () =>
    watchingCollections(async ({ cuda, assert, allocate, collects }) => {
      const byHand = () => allocate(44, 128).forEach((array) => array.dispose());
      assert.equal(await collects(() => cuda.scope(byHand)), false);
      assert.equal(await collects(byHand), true);
      assert.equal(await collects(byHand), false);
    }, DEVICES_OF_8_GIB),
  );

  itOnEmulator('come sooner while they find garbage, and stop when they find none', () =>
    watchingCollections(async ({ cuda, assert, allocate, collects }) => {
      for (let i = 0; i < 34; i++) allocate(1, 128);
      for (let i = 0; i < 100; i++) {
        allocate(1, 128);
        assert.ok(cuda.memoryStats().deviceBytes < 1.5 * 2 ** 30);
      }
      const tidy = (count) => () => cuda.scope(() => void allocate(count, 128));
      assert.equal(await collects(tidy(24)), true);
      assert.equal(await collects(tidy(44)), false);
    }, DEVICES_OF_8_GIB),
  );
});
