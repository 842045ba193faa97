'use strict';

const fs = require('node:fs');
const assert = require('node:assert/strict');
const { ROOT, inChild } = require('../../support');
const { REAL_NVRTC, itWithNvrtc } = require('../../support/nvrtc');

const INSTANCES = {
  gather: ['gather<Bits<2>, Clamped>'],
  map: [
    'map_packed<4, GeluBackward, float, __half, float, __nv_bfloat16>',
    'map_packed<16, FloorDivide, unsigned char, unsigned char, unsigned char, unsigned char>',
    'map_strided<2, Pow, long long, Clamped, long long, int>',
  ],
  pool: ['pool<float, float>', 'pool_backward<double, double>'],
  random: ['draw<double, double>'],
  reduce: [
    'reduce<4, 4, Position<float, true>, SquaredGap, float, long long, float, float>',
    'join_parts<Sum<int>, int>',
  ],
  scan: [
    'scan_serial<float, float, float>',
    'scan_tiles<unsigned long long, unsigned long long, unsigned>',
  ],
  softmax: ['softmax<float, float>', 'cross_entropy<double, double, int>'],
  sort: [
    'sort_short<Bits<8>>',
    'count_digits<Bits<1>>',
    'scatter_digits<Bits<4>, unsigned>',
    'scatter_digits<Bits<8>, unsigned long long>',
  ],
};

describe('NVRTC', () => {
  itWithNvrtc('builds each template of cudajs/ops, with no warning', () => {
    const files = fs
      .readdirSync(`${ROOT}/lib/addons/ops/kernels`)
      .filter((name) => name.endsWith('.cu'));
    assert.deepEqual(
      files,
      Object.keys(INSTANCES).map((name) => `${name}.cu`),
    );
    return inChild(
      ({ cuda, assert, args }) => {
        for (const [file, instances] of Object.entries(args)) {
          const { kernelFor } = require('./lib/addons/ops/kernels');
          const { source, options } = kernelFor(file, instances.join()).recipe;
          const bytes = cuda.buildModule(source, {
            ...options,
            templates: instances,
            arch: 'sm_75',
          });
          const { log, kernels } = require('./lib/compiler/module-format').decodeModule(bytes);
          assert.deepEqual([log, kernels.length], ['', instances.length]);
        }
      },
      { args: INSTANCES, env: REAL_NVRTC },
    );
  });
});
