'use strict';

const { inChild, useFolder } = require('../support');
const { REAL_NVRTC, itWithNvrtc } = require('../support/nvrtc');

describe('the integer types that NVRTC is given', () => {
  const file = useFolder();

  itWithNvrtc('are there for every use, and give way to a source’s own', () => {
    file('own.h', 'typedef unsigned long uint64_t;');
    const cases = [
      ['using u32 = uint32_t;', 'u32', 'unsigned int'],
      ['// Counts are uint32_t;\n', 'uint32_t', 'unsigned int'],
      ['namespace n { typedef long int64_t; }', 'int64_t', 'long long'],
      ['typedef unsigned long uint64_t;', 'uint64_t', 'unsigned long'],
      ['typedef long int64_t, other; using byte = uint8_t;', 'int64_t', 'long'],
      ['using /* ours */ int8_t = char;', 'int8_t', 'char'],
      ['struct int16_t { char bytes[2]; };', 'int16_t', 'int16_t'],
      ['namespace n { typedef long int64_t; } using namespace n;', 'int64_t', 'long'],
      ['namespace n { typedef long int64_t; } using n::int64_t;', 'int64_t', 'long'],
      ['#include <own.h>', 'uint64_t', 'unsigned long', { includePaths: [file()] }],
      ['', 'uint64_t', 'unsigned long', { flags: [`--pre-include=${file('own.h')}`] }],
      ['', 'int32_t', 'long', { flags: ['-Dint32_t=long'] }],
    ];
    return inChild(
      ({ cuda, assert, args }) => {
        const { decodeModule } = require('./lib/compiler/module-format');
        for (const [before, type, meaning, options] of args) {
          const source = `${before}\nextern "C" __global__ void k(${type} *x) {}`;
          const built = decodeModule(cuda.buildModule(source, { ...options, arch: 'sm_80' }));
          assert.deepEqual([built.kernels[0].parameters[0].type, built.log], [`${meaning}*`, '']);
        }
      },
      { args: cases, env: REAL_NVRTC },
    );
  });

  itWithNvrtc('add no error of their own to the user’s', () =>
    inChild(
      ({ cuda, assert }) => {
        const source =
          'typedef unsigned long uint64_t;\n__global__ void k(uint32_t n) {\nfloat *x = n; *x = 1; }';
        assert.throws(() => cuda.buildModule(source, { arch: 'sm_80' }), {
          line: 3,
          log: /"uint32_t"[^]*\n1 error detected/,
        });
      },
      { env: REAL_NVRTC },
    ),
  );
});
