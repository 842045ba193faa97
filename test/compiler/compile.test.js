'use strict';

const assert = require('node:assert/strict');
const { setImmediate: nextTurn } = require('node:timers/promises');
const cuda = require('cudajs');
const {
  DISPOSED,
  assertHeld,
  assertValues,
  hold,
  inChild,
  itOnEmulator,
  itOnGpu,
  noise,
  stall,
  useFolder,
} = require('../support');

const { Float32Buffer, Int32Buffer, compile, compileAsync } = cuda;

function valueFrom(module, name = 'k') {
  const out = new Int32Buffer(1);
  module.kernel(name).launch({ threads: 1 }, out);
  return out[0];
}
const storing = (expression, before = '') =>
  `${before}\n__global__ void k(int *out) { *out = ${expression}; }`;

describe('compile', () => {
  const file = useFolder();

  it('finds kernels by their plain names', () => {
    const module = compile(
      `namespace outer { __global__ void inside(int *out) { *out = 1; } }
      extern "C" __global__ void plain(int *out) { *out = 2; }
      template <class T, int N> __global__ void fill(T *out) { extern __shared__ char raw[]; *out = N + (raw == nullptr); }
      __global__ void twice(int *out) { *out = 5; }
      __global__ void twice(float *out) {}
      __global__ void nothing() {}`,
      { templates: ['fill<int,3>', 'fill<int32_t, 2 + 2>'] },
    );
    const names = [
      'inside',
      'outer::inside',
      'plain',
      'fill<int, 3>',
      'fill<int32_t, 2 + 2>',
      'twice(int *)',
    ];
    assert.deepEqual(
      names.map((name) => valueFrom(module, name)),
      [1, 1, 2, 3, 4, 5],
    );
    assert.deepEqual(
      ['plain', 'nothing'].map((name) => module.kernel(name).signature),
      ['int*', ''],
    );
    module.kernel('nothing').launch({ threads: 1 });
    assert.throws(
      () => module.kernel('twice'),
      /Several kernels are named 'twice'.*twice\(float\*\)/,
    );
    assert.throws(() => module.kernel('fill<char, 1>'), /no kernel named.*plain.*templates option/);
  });

  it('takes defines, include folders, headers and flags', () => {
    file('deep/a.h', '#include "b.h"\n');
    file('deep/b.h', 'constexpr int B = 20;');
    file('beside.h', 'constexpr int C = 300;');
    const source = storing(
      'A * ON + B + C + D + E',
      '#include <deep/a.h>\n#include "beside.h"\n#include "lib/d.h"',
    );
    const options = {
      defines: { A: 1, ON: true, T: 2, kernel: 3 },
      includePaths: [file()],
      headers: { 'lib/d.h': 'constexpr int D = 4000;' },
      flags: ['-DE=50000', '--use_fast_math'],
    };
    assert.equal(valueFrom(compile(source, { ...options, name: file('main.cu') })), 54321);
  });

  it('finds an instance for a type of the user’s, with lambdas inside', () => {
    const source = `struct Seven { int value = 7; };
      template <class F> __device__ int twice(F f) { return 2 * f(); }
      template <class T> __global__ void store(int *out) { *out = twice([] { return T().value; }); }`;
    const out = new Int32Buffer(1);
    compile(source, { templates: ['store<Seven>'] })
      .kernel('store<Seven>')
      .launch({ threads: 1 }, out);
    assert.equal(out[0], 14);
  });

  it('has the usual headers and types with no set-up', () => {
    const includes = ['stdint.h', 'cuda/std/limits', 'cuda/std/cstdint', 'cuda/std/cmath']
      .map((name) => `#include <${name}>`)
      .join('\n');
    const module = compile(
      storing(
        'cuda::std::numeric_limits<int16_t>::max() + sizeof(uint64_t) + (INFINITY > 1e38f) + (NAN != NAN)',
        includes,
      ),
    );
    assert.deepEqual([valueFrom(module), module.log], [32767 + 8 + 2, '']);
    assert.equal(
      valueFrom(compile(storing('sizeof(uint64_t)', 'typedef unsigned long uint64_t;'))),
      8,
    );
  });

  itOnGpu('has CUB’s block algorithms and inline PTX', () => {
    const sort = compile(`#include <cub/block/block_radix_sort.cuh>
      extern "C" __global__ void sort(int *x) {
        using Sort = cub::BlockRadixSort<int, 128, 1>;
        __shared__ Sort::TempStorage storage;
        int thread;
        asm("mov.u32 %0, %%tid.x;" : "=r"(thread));
        int keys[] = {x[thread]};
        Sort(storage).Sort(keys);
        x[thread] = keys[0];
      }`).kernel('sort');
    const x = new Int32Buffer(noise(128));
    sort.launch({ grid: 1, block: 128 }, x);
    assertValues(x, [...noise(128).sort()]);
  });

  itOnEmulator('says that inline PTX and CUB need a GPU', () => {
    assert.throws(
      () => compile('__global__ void k() { asm volatile("exit;"); }'),
      /Inline PTX needs a GPU/,
    );
    assert.throws(() => compile('#include <cub/cub.cuh>'), /CUB and cooperative groups need a GPU/);
  });

  it('reads source saved with a BOM and CRLF', () => {
    const source = storing('SUM', '#include "h.h"\n#define SUM 1 + \\\n H');
    const asSaved = (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`;
    assert.equal(
      valueFrom(compile(asSaved(source), { headers: { 'h.h': asSaved('#define H 2\n') } })),
      3,
    );
  });

  it('points an error at the user’s line', async () => {
    const source = '\uFEFF__global__ void k() {\r\n\r\n  oops;\r\n}';
    const expected = {
      name: 'CUDAError',
      code: 'NVRTC_ERROR_COMPILATION',
      file: 'mine.cu',
      line: 3,
      log: /oops/,
      message: /^mine\.cu:3 did not compile[^]*oops/,
    };
    assert.throws(() => compile(source, { name: 'mine.cu' }), expected);
    await assert.rejects(compileAsync(source, { name: 'mine.cu' }), expected);
    assert.throws(() => compile('#include "bad.h"', { headers: { 'bad.h': '\nint x = nope;' } }), {
      file: 'bad.h',
      line: 2,
    });
  });

  it('refuses bad options', () => {
    const cases = [
      [[Buffer.from('')], /source must be a string, but got a Buffer/],
      [['a\0b'], /NUL.*UTF-16/],
      [['', { define: {} }], /options has no 'define'/],
      [['', { defines: { 'A B': 1 } }], /must be an identifier/],
      [['', { defines: { A: undefined } }], /defines.A must be/],
      [['', { flags: '-O3' }], /flags must be an array of strings/],
      [['', { flags: ['-arch=sm_80'] }], /buildModule's arch/],
      [['', { flags: ['nonsense'] }], /NVRTC_ERROR_INVALID_OPTION/],
    ];
    for (const [args, message] of cases) assert.throws(() => compile(...args), message);
  });

  it('gives variables as buffers, which see the module’s queued work', () => {
    const module = compile(`__device__ int counter = 5;
      namespace settings { __constant__ float steps[2]; }
      __global__ void k() { counter += settings::steps[1]; }`);
    const counter = new Int32Buffer(module.global('counter'));
    assertValues(counter, [5]);
    new Float32Buffer(module.global('settings::steps')).set([1, 10]);
    module.kernel('k').launch({ grid: 1, block: 1, stream: stall(new cuda.CUDAStream(), 50) });
    assertValues(counter, [15]);
    assert.throws(
      () => module.global('absent'),
      /no __device__ or __constant__ variable named 'absent'/,
    );
    assert.throws(() => counter.getIpcHandle(), /variable cannot be exported/);
    module.dispose();
    assert.throws(() => counter[0], DISPOSED);
  });

  it('keeps a module for as long as its kernel', () => {
    const kernel = cuda.scope(() => compile(storing(6)).kernel('k'));
    cuda.trimMemory();
    assert.equal(valueFrom({ kernel: () => kernel }), 6);
  });
});

describe('compileAsync', () => {
  it('lets the event loop turn, with more at once than there are CPUs', async () => {
    const values = Array.from(
      { length: Math.min(require('node:os').availableParallelism() + 1, 20) },
      (_, i) => 100 + i,
    );
    let turns = 0;
    let settled = false;
    const modules = Promise.all(values.map((value) => compileAsync(storing(value)))).finally(
      () => (settled = true),
    );
    for (; !settled; turns++) await nextTurn();
    assert.deepEqual(
      (await modules).map((module) => valueFrom(module)),
      values,
    );
    assert.ok(turns > 100, `${turns} turns`);
  });

  it('does not block to load its code behind slow work', async () => {
    compile(storing(6));
    const stream = hold(new cuda.CUDAStream());
    const module = compileAsync(storing(6));
    await nextTurn();
    assertHeld(stream);
    assert.equal(valueFrom(await module), 6);
  });

  it('can be aborted', async () => {
    const controller = new AbortController();
    const module = compileAsync(storing(7), { signal: controller.signal });
    controller.abort();
    await assert.rejects(module, { name: 'AbortError' });
  });

  it('lets the process exit while it runs', async () => {
    const output = await inChild(({ cuda, exit }) => {
      cuda.compileAsync('#include <cuda_fp16.h>\n__global__ void never() {}');
      return new Promise(() => setTimeout(exit, 5));
    });
    assert.equal(output, '');
  });
});
