'use strict';

// Generates kernels that stay clear of the documented departures, so that JavaScript's answer is
// theirs to the bit: integer variables are cut to 32 bits, and float32 steps are rounded.

const fc = require('fast-check');
const { form, oneOf, pick } = require('./generators');

const { statement } = fc.letrec((tie) => {
  const [int, real, single, big, test] = ['int', 'real', 'single', 'big', 'test'].map(tie);
  const number = fc.oneof(int, real, single);
  const body = fc
    .array(tie('statement'), { minLength: 1, maxLength: 3 })
    .map((all) => `{ ${all.join(' ')} }`);
  const escape = form`if (${test}) ${pick('break continue')};`;
  return {
    int: oneOf(
      pick('m n i small[i] words[i] ints[i] ints.length 0 1 7 (-3) 31 65536 4294967295'),
      form`(${int} ${pick('+ -')} ${int})`,
      form`(${int} * ${int} ${pick('| >>>')} 0)`,
      form`(${number} ${pick('& | ^ << >> >>>')} ${number})`,
      form`(${int} % ${pick('2 7 (-5)')} + 0)`,
      form`(${int} ${pick('/ %')} ${int} | 0)`,
      form`(Math.floor(${int} / ${pick('3 16')}) + 0)`,
      form`Math.${pick('min max imul')}(${int}, ${int})`,
      form`${pick('~ Math.abs Math.clz32 Math.sign twice')}(${int})`,
      form`(${test} ? ${int} : ${int})`,
      form`(${int} ${pick('&& ||')} ${int})`,
      form`(+${test})`,
      pick('(m++) (--n) (++cells[0]) (cells[m&3]--) bump()'),
      form`(${pick('m n cells[1] cells[n&3]')} ${pick('^= |= >>= <<=')} ${int})`,
    ),
    real: oneOf(
      pick('p q reals[i] (scale*p) (p*0.1) (q+2.5)'),
      form`(${real} ${pick('+ - * / %')} ${number})`,
      form`(${pick('0.5 2 scale')} ${pick('+ - * /')} ${real})`,
      form`gpu.float64(${int} ${pick('/ %')} ${int})`,
      form`${pick('- Math.abs Math.sqrt Math.round Math.floor Math.ceil Math.trunc Math.sign twice')}(${real})`,
      form`Math.${pick('min max')}(${real}, ${number})`,
      form`(${test} ? ${real} : ${number})`,
      form`(${real} ${pick('&& ||')} ${real})`,
      form`(${pick('p q')} ${pick('= += *= ||=')} ${real})`,
    ),
    single: oneOf(
      pick('s singles[i]'),
      form`Math.fround(${single} ${pick('+ - * /')} ${fc.oneof(single, pick('0.25 3'))})`,
      form`Math.fround(${number})`,
      form`Math.${pick('min max')}(${single}, ${single})`,
    ),
    big: oneOf(
      pick('b wide[i] 3n (-1n)'),
      form`BigInt.as${pick('Int Uint')}N(64, ${big} ${pick('+ - * & | ^')} ${big})`,
      form`(${big} ${pick('/ % >>')} ${pick('7n 40n')})`,
      form`BigInt(${int})`,
    ),
    test: oneOf(
      pick('flag (m>n) (p<=q) (s<0.1)'),
      form`(${number} ${pick('< <= > >= === !==')} ${number})`,
      form`(${big} ${pick('< ===')} ${big})`,
      form`!${fc.oneof(test, number, big)}`,
      form`(${test} ${pick('&& || ===')} ${test})`,
    ),
    statement: fc.oneof(
      { maxDepth: 2, depthIdentifier: 'statement' },
      fc.oneof(
        form`${pick('m n')} = ${int} | 0;`,
        form`${pick('p q')} ${pick('= += -=')} ${real};`,
        form`s = ${single};`,
        form`b = ${big};`,
        form`cells[${int} & 3] ${pick('= += &&=')} ${number};`.filter(
          (code) => !/\] \+= .*(s\b|singles|fround)/.test(code),
        ),
        form`${test} && (m = ${int} | 0, ${real});`,
      ),
      form`if (${fc.oneof(test, number)}) ${body} else ${body}`,
      form`if (${test}) { ${body} return; }`,
      form`for (let k = 0; k < (${int} & 3) && k < 3; k++) { n ^= k; ${escape} ${body} }`,
      form`{ let k = 0; while (k++ < 3 && ${test}) { ${body} ${escape} } }`,
      form`{ let k = 3; do { ${escape} ${body} } while (--k); }`,
      form`switch (${int} & 3) { case 0: ${body} default: ${body} break; case ${int} & 1: ${body} }`,
    ),
  };
});

const program = fc.array(statement, { minLength: 3, maxLength: 6 }).map((all) => all.join('\n'));
const OUTPUTS = 10;

/** One kernel that runs several programs, since compiling takes the time. */
function randomKernel(count, seed) {
  const programs = fc.sample(program, { numRuns: count, seed });
  const parts = programs.map(
    (code, n) => `{
      let m = ints[i], n = small[i], p = reals[i], q = -reals[(i + 1) % reals.length], s = singles[i], b = wide[i];
      const cells = gpu.local(Int32Array, 4);
      const bump = () => (m = m + 1 | 0);
      (() => { ${code} })();
      const at = (${n} * ints.length + i) * ${OUTPUTS};
      out[at] = m, out[at + 1] = n, out[at + 2] = p, out[at + 3] = q, out[at + 4] = s, out[at + 5] = Number(b % 1000003n);
      for (let k = 0; k < 4; k++) out[at + 6 + k] = cells[k];
    }`,
  );
  const source = `(gpu, ints, small, words, reals, singles, wide, scale, flag, out) => {
    const i = gpu.index;
    function twice(x) { if (x > 100) return x; return x + x; }
    ${parts.join('\n')}
  }`;
  return { fn: eval(source), programs };
}

/** The arguments for such a kernel. */
function randomArguments(threads, count, seed) {
  const sample = (Class, ...kinds) =>
    Class.from(fc.sample(fc.oneof(...kinds), { numRuns: threads, seed: seed++ }));
  const modest = fc.integer({ min: -40, max: 40 });
  const reals = [
    modest.map((x) => x / 4),
    fc.double({ min: -1e12, max: 1e12 }),
    fc.constantFrom(NaN, -0, Infinity, 0.1),
  ];
  return [
    sample(Int32Array, fc.integer(), modest),
    sample(Int8Array, modest),
    sample(Uint32Array, fc.integer()),
    sample(Float64Array, ...reals),
    sample(Float32Array, ...reals),
    sample(BigInt64Array, fc.bigInt({ min: -(2n ** 63n), max: 2n ** 63n - 1n })),
    1.5,
    seed % 2 === 0,
    new Float64Array(threads * count * OUTPUTS),
  ];
}

module.exports = { OUTPUTS, randomArguments, randomKernel };
