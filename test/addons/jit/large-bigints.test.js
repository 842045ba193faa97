'use strict';

const assert = require('node:assert/strict');
const fc = require('fast-check');
const { kernel } = require('cudajs/jit');
const { SEEDS, form, oneOf, pick } = require('./generators');
const { runOnCpu, upload } = require('./support');

const VALUES = BigInt64Array.of(0n, 1n, -1n, 5n, -9n, 2n ** 32n, 2n ** 62n + 7n, -(2n ** 63n));
const UNWRITTEN = 0x123456789abcdefn;

// On the CPU, `seen` notes each value that may have grown. The kernel's text leaves that name out.
const { big } = fc.letrec((tie) => {
  const part = tie('big');
  return {
    big: oneOf(
      pick('x y z seen(x*y) seen(y*y*3n) seen(x<<64n) seen(x+7n) seen(-y)'),
      { weight: 5, arbitrary: form`seen(${part} ${pick('+ - * * & | ^')} ${part})` },
      form`seen(${part} ${pick('<< >>')} ${pick('3n 64n 100n (-70n) (y&127n)')})`,
      form`seen(${part} ${pick('/ %')} ${pick('7n (-1n) 4294967296n (2n**64n) (x|1n)')})`,
      form`seen(${part} ** ${pick('2n 3n (x&3n)')})`,
      form`seen(${pick('- ~')}${part})`,
      form`(${part} & ${pick('255n (2n**100n-1n) (-256n)')})`,
      form`BigInt.${pick('asIntN asUintN')}(${pick('8 64 127')}, ${part})`,
      form`(${part} ${pick('< ===')} ${part} ? ${part} : ${part})`,
    ),
  };
});
const program = fc.oneof(
  form`out[i] = ${big};`,
  form`z = ${big}; out[i] = ${big};`,
  form`for (let k = 0; k < 2; k++) z = seen(z + ${pick('1n x z seen(z*y)')}); out[i] = ${big};`,
);

describe('random JavaScript kernels with large bigints', () => {
  for (const seed of SEEDS) {
    it(`are right, or else report a value past 128 bits, from seed ${seed}`, () => {
      const [count, side] = [40, VALUES.length];
      const programs = fc.sample(fc.noBias(program), { numRuns: count, seed });
      const text = `(gpu, out, values) => {
        const i = gpu.index, row = Math.floor(i / ${count});
        const x = values[row % ${side}], y = values[Math.floor(row / ${side})];
        let z = x;
        switch (i % ${count}) { ${programs.map((code, n) => `case ${n}: ${code} break;`).join('\n')} }
      }`;
      const args = [new BigInt64Array(count * side ** 2).fill(UNWRITTEN), VALUES];
      const onGpu = args.map(upload);
      kernel(text.replaceAll('seen', ''))(...onGpu);
      assert.throws(() => onGpu[0].toArray(), /does not fit 128 bits/);

      const overflowed = new Set();
      const onCpu = (gpu, ...arrays) => {
        const seen = (value) => {
          if (value !== BigInt.asIntN(128, value)) overflowed.add(gpu.index);
          return value;
        };
        new Function('seen', `return ${text}`)(seen)(gpu, ...arrays);
      };
      runOnCpu(onCpu, args[0].length, args);
      onGpu[0].toArray().forEach((value, i) => {
        if (value === UNWRITTEN && overflowed.has(i)) return;
        assert.equal(value, args[0][i], `row ${Math.floor(i / count)} of ${programs[i % count]}`);
      });
    });
  }
});
