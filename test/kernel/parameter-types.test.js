'use strict';

const assert = require('node:assert/strict');
const { Float32Buffer, Float64Buffer, Int32Buffer, compile } = require('cudajs');
const { assertValues, inChild, useFolder } = require('../support');
const { REAL_NVRTC, itWithNvrtc } = require('../support/nvrtc');

const ONE = { grid: 1, block: 1 };
const HARD_TO_NAME = `
  __device__ float add(float a, float b) { return a + b; }
  __device__ void add(double *x) { *x = -1; }
  extern "C" __global__ void add(float *x) { *x = add(*x, 1); }
  extern "C" __global__ void plain(float *x) { *x += 10; }
  namespace n { typedef float real; extern "C" { __global__ void inner(real *x) { *x += 100; } } }
  __global__ void twice(double *x) {}
  extern "C" __global__ void twice(float *x) { *x *= 2; }`;

describe('a kernel’s parameter types', () => {
  const file = useFolder();

  it('are checked for an extern "C" kernel that is overloaded or in a namespace', () => {
    const module = compile(HARD_TO_NAME);
    const x = new Float32Buffer(1);
    for (const name of ['add', 'plain', 'inner', 'twice(float *)']) {
      const kernel = module.kernel(name);
      assert.throws(() => kernel.launch(ONE, new Float64Buffer(1)), /^TypeError.*of float32/);
      kernel.launch(ONE, x);
    }
    assertValues(x, [222]);
  });

  itWithNvrtc('are learned from NVRTC for such kernels, in headers and behind macros too', () => {
    file('kernels.h', `\uFEFF${HARD_TO_NAME}`);
    const sources = [
      HARD_TO_NAME,
      '#include <kernels.h>\nextern "C" __device__ int printf(const char *, ...);',
      `#define EXPORTED extern "C"\n${HARD_TO_NAME.replaceAll('extern "C"', 'EXPORTED')}\n#define plain 1`,
    ];
    return inChild(
      ({ cuda, assert, args: { sources, includePaths } }) => {
        const { decodeModule } = require('./lib/compiler/module-format');
        for (const source of sources) {
          const types = decodeModule(cuda.buildModule(source, { arch: 'sm_80', includePaths }))
            .kernels.filter(({ symbol }) => !symbol.startsWith('_Z'))
            .map(({ symbol, parameters }) => `${symbol} ${parameters[0].type}`);
          assert.deepEqual(types.sort(), [
            'add float*',
            'inner float*',
            'plain float*',
            'twice float*',
          ]);
        }
      },
      { args: { sources, includePaths: [file()] }, env: REAL_NVRTC },
    );
  });

  it('are checked for a vector, which takes its components or plain bytes', () => {
    const kernel = compile(
      '__global__ void k(float *out, float2 f, uint2 u, dim3 d) { *out = f.y + u.y + d.z; }',
    ).kernel('k');
    const out = new Float32Buffer(1);
    const good = [Float32Array.of(0, 0.5), Uint32Array.of(0, 10), Uint32Array.of(1, 1, 200)];
    const launchWith = (index, value) => kernel.launch(ONE, out, ...good.with(index, value));
    const { buffer } = good[0];
    const taken = [good[0], buffer, new DataView(buffer), Buffer.from(buffer)].map((f) => [0, f]);
    for (const [index, value] of [...taken, [1, Int32Array.of(0, 10)]]) {
      out.fill(0);
      launchWith(index, value);
      assertValues(out, [210.5]);
    }
    const refused = [
      [0, Int32Array.of(1, 2), /Argument 2 of k \(float2\) must be .* float32.*Int32Array/],
      [0, Float64Array.of(1), /float32/],
      [1, Float32Array.of(1, 2), /uint32/],
      [1, Int32Array.of(1, -2), /uint32/],
      [1, BigUint64Array.of(1n), /uint32/],
      [2, Float32Array.of(1, 1, 1), /uint32/],
    ];
    for (const [index, value, message] of refused) {
      assert.throws(() => launchWith(index, value), { name: 'TypeError', message });
    }
  });

  it('are checked for a pointer to rows', () => {
    const kernel = compile('__global__ void k(float rows[][2]) { rows[1][0] = 5; }').kernel('k');
    assert.throws(() => kernel.launch(ONE, new Int32Buffer(4)), /^TypeError.*of float32/);
    const rows = new Float32Buffer(4);
    kernel.launch(ONE, rows);
    assertValues(rows, [0, 0, 5, 0]);
  });
});
