'use strict';

const assert = require('node:assert/strict');
const { Uint64Buffer, Float64Buffer, compile } = require('cudajs');
const { assertValues } = require('../support');

/** Runs a kernel that stores `use(name)` for a define of each value. */
function stored(Class, cType, values, use = (name) => name) {
  const defines = Object.fromEntries(values.map((value, i) => [`V${i}`, value]));
  const body = Object.keys(defines).map((name, i) => `out[${i}] = ${use(name)};`);
  const out = new Class(values.length);
  compile(`__global__ void k(${cType} *out) { ${body.join('\n')} }`, { defines })
    .kernel('k')
    .launch({ threads: 1 }, out);
  return out;
}

describe('a define', () => {
  it('keeps the value of a number of any size', () => {
    const large = [
      1e20,
      -1e20,
      1e19,
      -1e19,
      2 ** 64,
      -(2 ** 63),
      1e21,
      Number.MAX_VALUE,
      10n ** 20n,
    ];
    const values = [...large, 0.1, -2.5, 1e-7, -(2 ** 31), 2 ** 32];
    assertValues(stored(Float64Buffer, 'double', values), values.map(Number));
  });

  it('keeps every digit of a 64-bit integer', () => {
    const values = [2 ** 60, 2 ** 63, 2n ** 63n - 1n, 2n ** 64n - 1n];
    assertValues(
      stored(Uint64Buffer, 'unsigned long long', values, (name) => `${name} | 0`),
      values.map(BigInt),
    );
  });

  it('is an integer if it is whole, and otherwise what its text says', () => {
    const values = [
      2,
      '2.0',
      '2.0f',
      '(1.0 // one\n + 3)',
      '(1.0 + \\\r\n 7)',
      'sizeof("//") * 2.0',
    ];
    assertValues(
      stored(Float64Buffer, 'double', values, (name) => `1 / ${name}`),
      [0, 0.5, 0.5, 0.25, 0.125, 0],
    );
  });

  it('is refused if C would read something else', () => {
    for (const S of [2n ** 64n + 1n, -(2n ** 63n) - 1n, 10n ** 400n, '1 \\', '1 /* open']) {
      assert.throws(() => compile('', { defines: { S } }), /^RangeError: defines\.S must be/);
    }
  });
});
