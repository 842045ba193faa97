'use strict';

const assert = require('node:assert/strict');
const cuda = require('cudajs');
const { kernel } = require('cudajs/jit');
const { assertValues } = require('../../support');
const { assertAgrees, assertExpressions, runOnCpu, upload } = require('./support');

const { Float32Buffer, Float64Buffer, Int32Buffer } = cuda;
const between = (symbols) => symbols.split(' ').map((symbol) => `x ${symbol} y`);
const ofX = (names) => names.split(' ').map((name) => `${name}(x)`);

const REALS = [
  0,
  -0,
  0.1,
  0.5,
  -0.5,
  0.49999999999999994,
  1,
  -1,
  1.5,
  -2.5,
  2.5,
  3,
  -7,
  33,
  254.5,
  255.5,
  2 ** 31,
  -(2 ** 31) - 1,
  2 ** 32 + 5,
  2 ** 52 + 1,
  2 ** 63 + 2 ** 20,
  -1e25,
  1e300,
  5e-324,
  Infinity,
  -Infinity,
  NaN,
];
const INTEGERS = [0, 1, -1, 2, -4, 7, 31, 32, 65537, 2 ** 31 - 1, -(2 ** 31), 1103515245];
const EXACT = [
  ...between('& | ^ << >> >>> < <= > >= === !== && ||'),
  ...ofX(
    '- + ~ ! Boolean isNaN isFinite Number.isInteger Math.abs Math.sign Math.round Math.floor Math.ceil Math.trunc Math.clz32 Math.fround',
  ),
  ...[
    'x | 0',
    'x >>> 0',
    'Math.min(x, y)',
    'Math.max(x, y, 1)',
    'Math.imul(x, y)',
    'x < 0.1',
    '0.1 >= x',
    'x >= -0.1',
    'x === 0.1',
    'x <= 1e300',
    'x > 1e-300',
  ],
];
const ARITHMETIC = [
  ...between('+ - * / %'),
  'x * y + x',
  'x ** 2',
  'x % 3',
  '(x / y) | 0',
  '(x % y) | 0',
  'Math.floor(x / 4)',
  'Math.sqrt(x)',
];

describe('a JavaScript kernel agrees with JavaScript', () => {
  it('on float64, at the edges', () =>
    void assertExpressions([...EXACT, ...ARITHMETIC], Float64Array.from(REALS)));

  it('on float32, once each step is rounded', () => {
    const rounded = [...between('+ - * / %'), 'Math.fround(x * y) + x', 'Math.sqrt(x)'].map(
      (code) => `Math.fround(${code})`,
    );
    assertExpressions([...EXACT, ...rounded], Float32Array.from(REALS));
  });

  for (const Class of [Int32Array, Uint32Array]) {
    it(`on ${Class.name}, past 32 bits too`, () => {
      const more = [
        '(x * y) >>> 0',
        '(x * 1664525 + 1013904223) % 4294967296',
        'x * 0.1',
        '(x + y) / 2',
        '2 ** (y & 63)',
        '(x % 9) ** (y & 7)',
      ];
      // V8's own pow is inexact for most bases.
      more[5] = `Math.round(${more[5]}) + 0`;
      assertExpressions([...EXACT, ...ARITHMETIC, ...more], Class.from(INTEGERS));
    });
  }

  for (const Class of [BigInt64Array, BigUint64Array]) {
    it(`on ${Class.name}`, () => {
      const values = Class.of(
        0n,
        1n,
        -1n,
        7n,
        -9n,
        2n ** 32n,
        2n ** 63n - 1n,
        -(2n ** 63n),
        6364136223846793005n,
      );
      assertExpressions(
        [
          ...between('+ - * & | ^ && || < ==='),
          ...[
            'x / (y || 1n)',
            'x % (y || 3n)',
            '-x',
            '~x',
            'x << (y & 63n)',
            'x >> (y & 255n)',
            'x << -3n',
            '(x & 7n) ** (y & 15n)',
          ],
          ...[
            '(x * (y & 0xffffffffn)) >> 64n',
            'x > -1n',
            'x < 5',
            'BigInt.asIntN(8, x)',
            'BigInt.asUintN(40, x)',
            'BigInt(Number(x) / 2 - (Number(x) / 2) % 1)',
            'x + 2n ** 100n >> 90n',
          ],
        ],
        values,
        Class,
      );
    });
  }

  it('on the other functions of Math, to within rounding', () => {
    const calls = [
      ...ofX(
        'acos acosh asin asinh atan atanh cbrt cos cosh exp expm1 log log10 log1p log2 sin sinh tan tanh hypot',
      ),
      ...[
        'atan2(x, y)',
        'pow(x, y)',
        'hypot(x, y, 1)',
        'pow(x, Infinity)',
        'pow(x, NaN)',
        'PI * x',
      ],
    ];
    const fn = eval(`(gpu, values, out) => { const x = values[gpu.index], y = values[7 - gpu.index];
      ${calls.map((call, n) => `out[gpu.index * ${calls.length} + ${n}] = Math.${call};`).join('')} }`);
    const compiled = kernel(fn);
    for (const [Class, tolerance] of [
      [Float64Array, 1e-14],
      [Float32Array, 1e-5],
    ]) {
      const args = [Class.of(-2, -1, -0.3, 0, 0.7, 1, 2.5, NaN), new Class(8 * calls.length)];
      const onGpu = args.map(upload);
      compiled.launch({ threads: 8 }, ...onGpu);
      runOnCpu(fn, 8, args);
      onGpu[1].toArray().forEach((value, i) => {
        const expected = args[1][i];
        const isClose =
          Number.isFinite(expected) && Math.abs(value - expected) <= tolerance * Math.abs(expected);
        assert.ok(
          isClose || Object.is(value, expected),
          `${calls[i % calls.length]}: ${value}, not ${expected}`,
        );
      });
    }
  });

  it('on what a store converts, and a cast', () => {
    const classes = Object.values(cuda).filter(
      (Class) => Class.prototype instanceof cuda.CUDAArray && !/Int64|Uint64/.test(Class.name),
    );
    const sources = [
      Float64Array.from([...REALS, 1 + 2 ** -11 + 2 ** -40]),
      Float32Array.from(REALS),
      Int32Array.from(INTEGERS),
    ];
    const values = sources.flatMap((source) => [...source]);
    const arrays = classes.map((Class) => new Class(values.length));
    const casts = new Float64Buffer(values.length * classes.length);
    const writes = arrays.map(
      ({ dtype }, n) => `a${n}[at] = x; casts[${n * values.length} + at] = gpu.${dtype}(x);`,
    );
    kernel(`(gpu, first, second, third, casts, ${arrays.map((_, n) => `a${n}`)}) => {
      let at = 0;
      const writeAll = (source) => { for (let i = 0; i < source.length; i++, at++) { const x = source[i]; ${writes.join('')} } };
      writeAll(first), writeAll(second), writeAll(third);
    }`).launch({ threads: 1 }, ...sources.map(upload), casts, ...arrays);
    classes.forEach((Class, n) => {
      const expected = [...new Class(values)];
      assertValues(arrays[n], expected);
      assertValues(casts.subarray(n * values.length, (n + 1) * values.length), expected);
    });
  });

  it('on the order of effects', () => {
    assertAgrees(
      (gpu, a, out) => {
        let i = 0;
        out[i++] = i++ * 10 + i;
        out[i] = i = 5;
        a[0] += (a[0] = 100) + a[0];
        out[1] = a[1]++ + a[1]-- * --a[1];
        const grow = () => ++i;
        out[3] = i + grow() * i;
        out[--i] ||= i++ + 20;
        out[4] = Math.max(i, (i = -1), a[2]);
        a[2] = ((first = (i += 3), second) => first * second)(undefined, a[i + 1]);
      },
      [Int32Array.of(1, 2, 3), new Int32Array(7)],
      { threads: 1 },
    );
  });

  it('on labels, closures, var and functions as arguments', () => {
    assertAgrees(
      function (gpu, a, out) {
        /* eslint-disable no-var, no-case-declarations */
        var { index: i } = gpu;
        const { abs } = Math;
        const weights = [1, 2.5, -1];
        let total = 0;
        let later;
        rows: for (var row = 0; row < 5; row++) {
          for (var column = 0; ; column++) {
            switch (column) {
              case row:
                const step = weights[row % 3];
                total += step;
                continue rows;
              case 3:
                break rows;
              case 1:
                continue;
            }
            if (later) total += later;
            later = a[i];
          }
        }
        const adder = (by) => (x) => x + by;
        out[i] = fold(a, adder(total)) + row * 100 + find(a, -3);
        function fold(array, fn, start = weights.length) {
          for (let k = 0; k < array.length; k++) start += abs(fn(array[k]));
          return start;
        }
        function find(array, wanted) {
          let k = 0;
          while (true) {
            if (array[k] === wanted) return k;
            k++;
          }
        }
        /* eslint-enable */
      },
      [Int32Array.of(5, 0, -3, 9), new Float64Array(4)],
    );
  });

  it('on a product that outgrows 64 bits', () => {
    assertAgrees(
      (gpu, out) => {
        let factorial = 1;
        for (let k = 2; k <= gpu.index; k++) factorial *= k;
        out[gpu.index] = factorial;
      },
      [new Float64Array(40)],
    );
  });
});

describe('the types in a JavaScript kernel', () => {
  it('keep float32 arithmetic in float32', () => {
    const smooth = kernel((gpu, x, by) => {
      let sum = 0;
      for (let k = 0; k < 3; k++) sum = sum * 0.1 + x[k] / 3;
      x[3] = sum;
      x[4] = x[0] * by;
    });
    const x = new Float32Buffer([1 + 2 ** -23, 0, 0, 0, 0]);
    smooth.launch({ threads: 1 }, x, 0.3);
    assert.equal(x[4], Math.fround(x[0] * Math.fround(0.3)));
    const code = smooth.toCuda(x, 1).split('__global__')[1];
    assert.match(code, /float sum_ = 0.0f;[^]*sum_ = sum_ \* 0.1f \+ x_\[k_\] \/ 3.0f;/);
    assert.deepEqual(code.match(/double.{4}/g), ['double by_']);
  });

  it('do not depend on a literal’s spelling or an argument’s value', () => {
    const a = new Int32Buffer(1);
    const [plain, spelled] = ['2', '2.0'].map((two) =>
      kernel(`(gpu, a, n) => { a[0] = a[0] * ${two} / n; }`),
    );
    assert.equal(plain.toCuda(a, 1), spelled.toCuda(a, 0.5));
  });

  it('keep an index exact beside a float32', () => {
    assertAgrees(
      (gpu, x, out) => void (out[0] = 2 ** 24 + Math.floor(x[0])),
      [Float32Array.of(1.5), new Int32Array(1)],
    );
  });
});
