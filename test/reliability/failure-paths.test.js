'use strict';

const assert = require('node:assert/strict');
const cuda = require('cudajs');
const { IS_SANITIZED, inChild, itOnEmulator } = require('../support');
const { stages } = require('../support/scenario');

const [OUT_OF_MEMORY, UNKNOWN] = [2, 999];
// Running out of memory takes the most paths, since it is tried again.
const STATUSES = IS_SANITIZED ? [OUT_OF_MEMORY] : [OUT_OF_MEMORY, UNKNOWN];
const TIME_LIMIT = 300_000;

async function sweepInChild({ assert, support, args: { name, status, handles } }) {
  const { sweep } = require('./test/support/scenario');
  const { emulator } = support;
  const shortage = status ? undefined : require('./test/support/shortage');
  const plan = shortage
    ? { arm: shortage.failAfter, disarm: () => shortage.failAfter(-1) }
    : {
        arm: (skip) => emulator.failCall('', skip, status),
        disarm: () => emulator.failCall('', 0, 0),
        struck: emulator.failedCall,
      };
  assert.ok((await sweep(name, handles, plan)) > 5);
}

describe('every failure path', function () {
  this.timeout(TIME_LIMIT);
  let handles;
  before(() => {
    handles = [new cuda.Int32Buffer([7]), new cuda.CUDAEvent({ interprocess: true })].map(
      (shared) => shared.getIpcHandle(),
    );
  });
  after(() => handles.forEach((handle) => handle.close()));

  for (const name of Object.keys(stages)) {
    const sweepWith = (status) =>
      inChild(sweepInChild, { args: { name, status, handles }, timeout: TIME_LIMIT });
    itOnEmulator(`of "${name}" recovers from the driver’s refusal`, () =>
      Promise.all(STATUSES.map(sweepWith)),
    );
    itOnEmulator(`of "${name}" recovers from a failed malloc or thread start`, () => sweepWith(0));
  }

  itOnEmulator('of starting up can be tried again', async () => {
    for (let skip = 0; ; skip++) {
      const output = await inChild(
        ({ cuda, assert, args }) => {
          const { failAfter } = require('./test/support/shortage');
          const use = async () => new cuda.Int32Buffer(2 ** 18).toArray().length;
          failAfter(args);
          return use()
            .catch((error) => assert.equal(error.name, 'CUDAError', error.stack))
            .then(async () => {
              console.log(failAfter(-1) ? 'spared' : 'struck');
              assert.equal(await use(), 2 ** 18);
            });
        },
        { args: skip },
      );
      if (output === 'spared\n') return assert.ok(skip >= 2);
      assert.equal(output, 'struck\n');
    }
  });

  itOnEmulator('of compiling recovers from a failed malloc or thread start', () =>
    inChild(
      async ({ cuda, assert }) => {
        const { failAfter } = require('./test/support/shortage');
        const compile = () =>
          cuda
            .compileAsync('__global__ void k() {}', { flags: ['not a flag'] })
            .catch((error) => error);
        await compile();
        const calls = new Set();
        for (let skip = 0; ; skip++) {
          failAfter(skip);
          const { name, call } = await compile();
          assert.equal(name, 'CUDAError');
          calls.add(call);
          if (failAfter(-1)) break;
        }
        assert.deepEqual([...calls].sort(), ['calloc', 'nvrtcCompileProgram', 'pthread_create']);
      },
      { env: { CUDAJS_CACHE_MB: '0' } },
    ),
  );
});
