'use strict';

// Generates kernels whose integers are never cut to size, so that they pass 2^53, 2^64 and even
// reach Infinity. Only the sign of a zero is left out of their results.

const fc = require('fast-check');
const { form, oneOf, pick } = require('./generators');

const VARIABLE = pick('m n p');
const ORDER = pick('< <= > >= === !==');
const LITERAL = pick('0 1 2 (-3) 1000 4294967295 1e12 (-1e15) 4503599627370497 9007199254740991');

const { statement } = fc.letrec((tie) => {
  const [int, test] = ['int', 'test'].map(tie);
  const body = fc
    .array(tie('statement'), { minLength: 1, maxLength: 2 })
    .map((all) => `{ ${all.join(' ')} }`);
  const escape = form`if (${test}) ${pick('break continue')};`;
  const rounds = pick('3 40 70 (small[i]&63)');
  return {
    int: oneOf(
      fc.oneof(VARIABLE, pick('i u w small[i] (u*u) (u*w) words.length'), LITERAL),
      { weight: 5, arbitrary: form`(${int} ${pick('+ - * *')} ${int})` },
      form`(${int} ${pick('& | ^ << >> >>>')} ${int})`,
      form`(${int} % ${pick('2 7 (-5) 4294967296 1000000007')})`,
      form`(${int} ${pick('/ %')} ${int} | 0)`,
      form`Math.floor(${int} / ${pick('3 65536')})`,
      form`Math.${pick('min max imul')}(${int}, ${int})`,
      form`${pick('- ~ Math.abs Math.sign Math.clz32 square clamp')}(${int})`,
      form`(${test} ? ${int} : ${int})`,
      form`(${int} ${pick('&& ||')} ${int})`,
      form`at(${int})`,
      pick('(m++) (--n) (p+=u)'),
    ),
    test: oneOf(
      form`(${VARIABLE} ${ORDER} ${fc.oneof(VARIABLE, LITERAL)})`,
      { weight: 3, arbitrary: form`(${int} ${ORDER} ${int})` },
      form`(${int} ${ORDER} ${pick('0.5 1e19 (-1e30) Math.fround(w) (u/3)')})`,
      form`${pick('! isFinite isNaN Number.isInteger')}(${int})`,
      form`(${test} ${pick('&& || <')} ${test})`,
    ),
    statement: fc.oneof(
      { maxDepth: 2, depthIdentifier: 'statement' },
      fc.oneof(
        { weight: 3, arbitrary: form`${VARIABLE} ${pick('= = += -=')} ${int};` },
        form`${VARIABLE} ${pick('*= %= >>>=')} ${pick('3 65537 u')};`,
        form`{ const c = ${int}; if (c ${ORDER} ${int}) ${VARIABLE} = c; }`,
        form`{ const c = ${VARIABLE}; ${VARIABLE} = c + c; }`,
        form`${pick('cells singles bytes')}[${int} & 1] = ${int} + 0;`,
        form`cells[1] += ${test};`,
      ),
      form`if (${test}) ${body} else ${body}`,
      form`if (${test}) { ${body} return; }`,
      form`for (let k = 0; k < ${rounds}; k++) ${body}`,
      form`for (let k = ${rounds}; k > 0; k -= 2) { ${body} ${escape} ${VARIABLE} += k * ${int}; }`,
      form`{ let k = 0; while (k++ < 60 && ${test}) ${body} }`,
      form`{ let k = 9; do { ${escape} ${body} } while (--k); }`,
      form`switch (${int} % 3) { case 0: ${body} default: ${body} break; case ${int}: ${body} }`,
    ),
  };
});

const program = fc
  .array(fc.noBias(statement), { minLength: 1, maxLength: 3 })
  .map((all) => all.join('\n'));
const RESULTS = 'm n p cells[0] cells[1] singles[0] singles[1] bytes[0] bytes[1]'.split(' ');

/** One kernel that runs several programs, since compiling takes the time. */
function largeKernel(count, seed) {
  const programs = fc.sample(program, { numRuns: count, seed });
  const parts = programs.map((code, n) => {
    // A variable that is stored has to be exact, and one that is only compared may saturate.
    const shown = RESULTS.map((result, k) =>
      k < 3 && n % 2 ? `at(${result}) + (${result} > 1e12) - (${result} < -u)` : result,
    );
    const start = `(${n} * words.length + i) * ${RESULTS.length}`;
    return `{
      let m = u, n = w, p = small[i];
      const cells = gpu.local(Int32Array, 2), singles = gpu.local(Float32Array, 2), bytes = gpu.local(Uint8ClampedArray, 2);
      (() => { ${code} })();
      ${shown.map((result, k) => `{ const x = ${result}; out[${start} + ${k}] = x + 0; }`).join(' ')}
    }`;
  });
  const source = `(gpu, words, ints, small, out) => {
    const i = gpu.index, u = words[i], w = ints[i];
    const square = (x) => x * x;
    const at = (index) => (index >= 0 && index < small.length ? small[index] : 0);
    function clamp(x) { if (x > 1e15) return 1e15; if (x < -u) return -u; return x; }
    ${parts.join('\n')}
  }`;
  const explain = (at, threads) =>
    `${RESULTS[at % RESULTS.length]} of\n${programs[Math.floor(at / RESULTS.length / threads)]}`;
  return { fn: eval(source), explain };
}

/** The arguments for such a kernel. */
function largeArguments(threads, count, seed) {
  const edges = fc.constantFrom(0, 1, 2, -1, 65536, 2 ** 31, 2 ** 31 - 1, 4e9);
  const sample = (Class) =>
    Class.from(
      fc.sample(fc.oneof(fc.noBias(fc.integer()), edges), { numRuns: threads, seed: seed++ }),
    );
  const out = new Float64Array(threads * count * RESULTS.length);
  return [sample(Uint32Array), sample(Int32Array), sample(Int8Array), out];
}

const { index } = fc.letrec((tie) => {
  const part = tie('index');
  return {
    index: oneOf(
      pick('a b c d (a*b) (c*d) (a*c*4) (b*b*d) 1 (-2) 65536 1e15'),
      { weight: 6, arbitrary: form`(${part} ${pick('+ - * *')} ${part})` },
      form`${pick('- Math.abs Math.sign')}(${part})`,
      form`Math.${pick('min max')}(${part}, ${part})`,
      form`(${part} ${ORDER} ${part} ? ${part} : ${part})`,
    ),
  };
});
const findsIndex = fc.oneof(
  form`const at = ${index};`,
  form`const row = ${index}; const at = row * ${index} + ${index};`,
  form`let at = ${index}; if (${index} ${ORDER} 5) at = ${index};`,
  form`let at = ${index}; for (let k = 0; k < 4; k++) at += ${index};`,
);

/** A kernel whose every thread reads at one large index, which is mostly out of bounds. */
function indexKernel(count, seed) {
  const programs = fc.sample(fc.noBias(findsIndex), { numRuns: count, seed });
  const cases = programs.map((code, n) => `case ${n}: { ${code} out[i] = table[at]; break; }`);
  const source = `(gpu, out, words, ints, table) => {
    const i = gpu.index, n = Math.floor(i / ${count}) * 2;
    const a = words[n], b = words[n + 1], c = ints[n], d = ints[n + 1];
    switch (i % ${count}) { ${cases.join('\n')} }
  }`;
  return { fn: eval(source), programs };
}

module.exports = { indexKernel, largeArguments, largeKernel };
