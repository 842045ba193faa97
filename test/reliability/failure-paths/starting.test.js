'use strict';

const assert = require('node:assert/strict');
const { inChild, itOnEmulator } = require('../../support');

describe('every failure path', () => {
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
