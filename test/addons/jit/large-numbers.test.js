'use strict';

const assert = require('node:assert/strict');
const { Float32Buffer, Float64Buffer, Int32Buffer, Int64Buffer, Uint32Buffer } = require('cudajs');
const { kernel, nest } = require('cudajs/jit');
const { assertValues } = require('../../support');
const { assertAgrees, assertExpressions } = require('./support');

const WORDS = Uint32Array.of(1, 3, 65536, 2 ** 31, 4e9, 2 ** 32 - 1);
const INTS = Int32Array.of(1, -3, 65537, 2 ** 31 - 1, -(2 ** 31));

describe('an integer in a JavaScript kernel', () => {
  it('does not wrap on its way into a float32', () => {
    const r = new Float32Buffer(1);
    kernel((gpu, r, u) => void (r[0] = u[0] * u[0]))(r, new Uint32Buffer([4e9]));
    assertValues(r, [Math.fround(1.6e19)]);
  });

  const EXPRESSIONS = [
    'x * y * x',
    'x * y + x * x - y * y',
    'x ** 2 * y',
    '-(x * y * 4)',
    'x * 9007199254740991 + y',
    'x * y * y > 0',
    'x * y + 1 === x * y',
    '!(x * y * 4)',
    'Math.abs(x * y * y)',
    'Math.sign(x * y * y)',
    'Math.max(x * y * y, 5)',
    'Math.floor((x * y * y) / 3)',
    '((x * y * y) % 1000003) + 0',
    '((x * y * y) / 7) | 0',
    '(x * y + 1) >>> 0',
    'x > 2 ? x * y * y : y',
    'x * y * y || 1',
    '((z) => z * z)(x * y)',
    '((z) => z - x * y)(x * y + 1)',
    'Number(BigInt(x * y * y) % 1000003n)',
  ];
  for (const Out of [Float32Array, Int32Array, Uint8ClampedArray]) {
    it(`passes 64 bits in any expression, into a ${Out.name}`, () => {
      for (const values of [WORDS, INTS]) assertExpressions(EXPRESSIONS, values, Out);
    });
  }

  it('passes 64 bits in loops, as far as Infinity', () => {
    assertAgrees(
      (gpu, words, out) => {
        const u = words[gpu.index];
        const times = (a, b) => a * b;
        let doubled = u;
        let product = 1;
        let squares = 0;
        let older = 0;
        let newer = u;
        for (let k = 0; k < 90; k++) {
          doubled += doubled;
          product = times(product, u);
          squares += u * u;
          const next = older + newer;
          older = newer;
          newer = next;
        }
        const at = 5 * gpu.index;
        out[at] = doubled;
        out[at + 1] = product;
        out[at + 2] = squares;
        out[at + 3] = newer;
        out[at + 4] = isFinite(product);
      },
      [WORDS, new Float64Array(5 * WORDS.length)],
    );
  });

  it('passes 64 bits in a shuffle and in an atomic', () => {
    const [moved, sum] = [new Float64Buffer(32), new Float32Buffer(1)];
    kernel((gpu, u, moved, sum) => {
      const square = u[0] * u[0];
      moved[gpu.index] = gpu.shuffleXor(square, 1);
      if (gpu.index === 0) gpu.atomicAdd(sum, 0, square);
    }).launch({ grid: 1, block: 32 }, new Uint32Buffer([4e9]), moved, sum);
    assertValues(moved, Array(32).fill(1.6e19));
    assertValues(sum, [Math.fround(1.6e19)]);
  });

  it('passes 64 bits in a nest', () => {
    const sums = new Float32Buffer(2);
    nest({ i: 2, k: 2 }, ({ i, k }, u, sums) => {
      sums[i] += u[k] * u[k] + i * 2 ** 52 * 2 ** 20;
    })(new Uint32Buffer([2 ** 32 - 2 ** 28, 2 ** 32 - 2 ** 28]), sums);
    assertValues(sums, [450 * 2 ** 56, 450 * 2 ** 56 + 2 ** 73]);
  });

  it('is out of bounds as an index, even if its low 64 bits are not', () => {
    const out = new Int32Buffer(2);
    kernel((gpu, out, u) => void (out[u[0] * u[0] * 4 + 1] = 7))(out, new Uint32Buffer([2 ** 31]));
    assert.throws(() => out.toArray(), {
      code: 'ERR_CUDAJS_KERNEL',
      message: /^Index above 2\^53 is out of bounds for 'out'/,
    });
    assertValues(out, [0, 0]);
  });
});

describe('a bigint in a JavaScript kernel', () => {
  it('may be an index, and is checked in all its bits', () => {
    const take = kernel((gpu, out, x, order, shift) => {
      out[gpu.index] = x[order[gpu.index] << shift];
    });
    const [out, x] = [new Float32Buffer(3), new Float32Buffer([5, 6, 7])];
    const order = new Int64Buffer([2n, 0n, 1n]);
    take(out, x, order, 0n);
    assertValues(out, [7, 5, 6]);
    take(out, x, order, 64n);
    assert.throws(() => out.toArray(), { code: 'ERR_CUDAJS_KERNEL', message: /out of bounds/ });
  });

  it('keeps its low bits past 128', () => {
    assertAgrees(
      (gpu, a) => {
        const x = a[gpu.index];
        let hash = x;
        for (let k = 0; k < 5; k++) hash = hash * 1099511628211n + x;
        a[gpu.index] = hash ^ BigInt.asUintN(40, x * x * x) ^ ((x ** 5n) & 0xffffn);
      },
      [BigInt64Array.of(3n, -7n, 2n ** 63n - 1n, 6364136223846793005n)],
    );
  });

  it('is reported where more than 128 bits of it are needed', () => {
    const [a, out] = [new Int64Buffer([2n ** 62n]), new Float64Buffer(1)];
    const cases = ['x * x * x', 'x ** 3n', 'x << 70n', 'x * x * 4n + x * x * 4n', 'BigInt(far)'];
    const overflows = kernel(`(gpu, a, out, which, far) => {
      const x = a[0];
      ${cases.map((code, n) => `if (which === ${n}) out[0] = Number(${code});`).join('\n')}
      out[0] = Number(x * x * 7n);
    }`);
    cases.forEach((code, n) => {
      overflows(a, out, n, 1e40);
      assert.throws(() => out.toArray(), { message: /not fit 128 bits/, line: n + 3 }, code);
    });
    overflows(a, out, -1, 0);
    assertValues(out, [7 * 2 ** 124]);
  });
});
