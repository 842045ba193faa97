'use strict';

const assert = require('node:assert/strict');
const { Float32Buffer } = require('cudajs');
const { kernel, nest } = require('cudajs/jit');
const { assertAgrees } = require('./support');

describe('a likely mistake in a JavaScript kernel', () => {
  const ONE_INDEX = /write a\[y \* width \+ x\]/;
  for (const [code, message] of [
    ['out[y, x] = 1', ONE_INDEX],
    ['out[y, x] += 1', ONE_INDEX],
    ['out[y, x] ||= 1', ONE_INDEX],
    ['out[0] = out[y + 1, x, 0]', ONE_INDEX],
    ['out[out[y], x]++', ONE_INDEX],
    ['out[y][x] = 1', ONE_INDEX],
    ['out[[y, x]] = 1', ONE_INDEX],
    ['if (x < 3, y < 3) out[0] = 1', /&& or \|\|/],
    ['switch (x) { case 1, 2: out[0] = 1; }', /case 1: case 2:/],
    ['if (0 <= x < 3) out[0] = 1', /a < b && b < c/],
    ['out[x] == 1', /To assign, write =/],
    ['out[x], out[y] = out[y], out[x]', /To swap/],
    ['let a = x, b = y; a, b = b, a + b', /To swap/],
    ['Math.abs', /not called/],
    ['out[0] = out(x)', /write a\[i\]/],
  ]) {
    it(`is refused with the right spelling: ${code}`, () => {
      const out = new Float32Buffer(9);
      const expected = { code: 'ERR_CUDAJS_JIT', message, line: 2 };
      const body = `{\n${code}; }`;
      assert.throws(() => kernel(`({ globalIdx: { x, y } }, out) => ${body}`)(out), expected);
      assert.throws(() => nest({ y: 3, x: 3 }, `({ x, y }, out) => ${body}`)(out), expected);
    });
  }

  it('is told from what is meant', () => {
    const fn = eval(`(gpu, a, out) => {
      const i = gpu.index, x = 2;
      let k = 0;
      const advance = () => k++;
      if (((a[i] < x) < (3 < i)) < 1) out[i] = 1;
      if ((0 <= a[i]) < 1) out[i] += 2;
      out[k = i, k] += 4;
      out[advance(), k - 1] += 8;
      if (k += 1, k > 3) out[i] += 16, k = 0, out[i] += 32;
    }`);
    assertAgrees(fn, [Int32Array.of(1, -5, 2, 0, 7, 1), new Int32Array(6)]);
  });
});
