'use strict';

const { kernelNamed } = require('../../../lib/addons/io/kernels');
const { inChild } = require('../../support');
const { REAL_NVRTC, itWithNvrtc } = require('../../support/nvrtc');

describe('the kernels of cudajs/io', () => {
  itWithNvrtc("compile under NVIDIA's NVRTC", () =>
    inChild(
      ({ cuda, assert, args: { source, options } }) => {
        const built = Buffer.from(cuda.buildModule(source, { ...options, arch: 'sm_75' }));
        for (const name of ['gather', 'scatter', 'unpack']) assert.ok(built.includes(name), name);
      },
      { args: kernelNamed('gather').recipe, env: REAL_NVRTC },
    ),
  );
});
