'use strict';

const assert = require('node:assert/strict');
const { Float64Buffer, Int32Buffer } = require('cudajs');
const { kernel, nest } = require('cudajs/jit');
const { inChild, useFolder } = require('../../support');
const { assertAgrees } = require('./support');

const list = (count, write, separator = '') =>
  Array.from({ length: count }, (_, k) => write(k)).join(separator);
const textOf = (code) => `(gpu, a, out) => { const i = gpu.index, own = a[i]; let x = 0; ${code} }`;

/** Code that is long but flat, however its syntax nests. */
const LONG = {
  'a sum': (n) => `out[i] = ${list(n, (k) => `a[${k % 4}] * ${k}`, ' + ')};`,
  'a sum with effects': (n) => `out[i] = ${list(n, () => 'x++', ' + ')};`,
  'else if': (n) => list(n, (k) => `if (own === ${k}) out[i] = ${k + 1};`, ' else '),
  '?:': (n) => `out[i] = ${list(n, (k) => `own === ${k} ? ${k + 1} : `)} -1;`,
  '&&': (n) => `if (${list(n, (k) => `own !== ${2 * k}`, ' && ')}) out[i] = 1;`,
  'a switch': (n) => `switch (a[i]) { ${list(n, (k) => `case ${k}: x += ${k};`)} } out[i] = x;`,
  'Math.max': (n) => `out[i] = Math.max(${list(n, (k) => `i * ${k % 97}`, ', ')});`,
  loops: (n) => `${list(n, (k) => `for (let k = 0; k < i; k++) x += ${k};`)} out[i] = x;`,
  'a delay line': (n) => `let ${list(n + 1, (k) => `t${k} = 0`, ', ')};
    for (let k = 0; k < ${n} + i; k++) { ${list(n, (k) => `t${k} = Math.sqrt(t${k + 1});`)} t${n} = Math.fround(i & 1); }
    out[i] = t0;`,
};

const DEEP = {
  brackets: (n) => `out[i] = ${'(1 + '.repeat(n)}i${')'.repeat(n)};`,
  signs: (n) => `out[i] = ${'~'.repeat(n)}i;`,
  blocks: (n) => `${'if (a[i]) {'.repeat(n)} out[i] = 1; ${'}'.repeat(n)}`,
  loops: (n) => `${'for (let k = 0; k < 1; k++) '.repeat(n)} x++; out[i] = x;`,
  indices: (n) => `out[i] = ${'a['.repeat(n)}0${']'.repeat(n)};`,
  calls: (n) => `const f0 = (y) => y; ${list(n, (k) => `const f${k + 1} = (y) => f${k}(y) + 1;`)}
    out[i] = f${n}(i);`,
};

const assertRuns = (code) =>
  assertAgrees(eval(textOf(code)), [Int32Array.of(0, 17, 999, 5000), new Float64Array(4)]);

function assertRefused(text, message) {
  const attempt = () => kernel(text).toCuda(new Int32Buffer(1), new Float64Buffer(1));
  assert.throws(attempt, { name: 'RangeError', code: 'ERR_CUDAJS_JIT', message });
}

/** Counts the blocks of JavaScript that compiling each text runs. Unlike time, that never varies. */
function countWork({ cuda, args }) {
  const session = new (require('node:inspector').Session)();
  session.connect();
  session.post('Profiler.enable');
  session.post('Profiler.startPreciseCoverage', { callCount: true, detailed: true });
  const { kernel } = require('./lib/addons/jit');
  const arrays = [new cuda.Int32Buffer(1), new cuda.Float64Buffer(1)];
  const counts = [];
  for (const text of JSON.parse(require('node:fs').readFileSync(args))) {
    session.post('Profiler.takePreciseCoverage');
    kernel(text).toCuda(...arrays);
    session.post('Profiler.takePreciseCoverage', (_, { result }) => {
      const blocks = result.flatMap(({ functions }) => functions.flatMap(({ ranges }) => ranges));
      counts.push(blocks.reduce((sum, { count }) => sum + count, 0));
    });
  }
  console.log(JSON.stringify(counts));
}

describe('a long JavaScript kernel', () => {
  const file = useFolder();

  for (const [name, write] of Object.entries(LONG)) {
    const count = /loops|delay/.test(name) ? 100 : 1000;
    it(`may have ${name}, ${count} long`, () => void assertRuns(write(count)));
  }

  it('takes about four times the work at four times the length', async () => {
    const texts = Object.values(LONG).flatMap((write) => [125, 500].map((n) => textOf(write(n))));
    const args = file('texts.json', JSON.stringify(texts));
    const counts = JSON.parse(await inChild(countWork, { args }));
    Object.keys(LONG).forEach((name, n) => {
      const ratio = counts[2 * n + 1] / counts[2 * n];
      assert.ok(ratio > 3 && ratio < 5, `${name}: ${ratio} times`);
    });
  });

  it('is refused past each limit of size', () => {
    assertRefused(textOf(' '.repeat(2 ** 20)), /length of fn must be at most 1048576/);
    assertRefused(textOf(list(10_000, (k) => `let v${k};`)), /at most 10000 names/);
    assertRefused(`(gpu, ${list(501, (k) => `a${k}`, ', ')}) => {}`, /at most 500 arguments/);
    assertRefused(textOf(LONG['?:'](1300)), /nested too deeply/);
  });

  it('may write 2,048 different indices of an array in a nest, and no more', () => {
    const out = new Int32Buffer(2 * 2049);
    const write = (count) =>
      nest({ i: 2 }, `({ i }, out) => { ${list(count, (k) => `out[2 * ${k} + i] = 1;`)} }`).toCuda(
        out,
      );
    assert.equal(write(2048).match(/= \(int\)1;/g).length, 2048);
    assert.throws(() => write(2049), { code: 'ERR_CUDAJS_JIT', message: /at most 2048 different/ });
  });
});

describe('a deep JavaScript kernel', () => {
  for (const [name, write] of Object.entries(DEEP)) {
    it(`may have 100 levels of ${name}, and is refused far deeper`, () => {
      assertRuns(write(100));
      for (const depth of [401, 4000]) assertRefused(textOf(write(depth)), /nested too deeply/);
    });
  }

  it('never overflows the stack, even in syntax that it would refuse', () => {
    for (const start of [
      '[',
      '{',
      '`${',
      'new ',
      'y => ',
      'x = ',
      'i ** ',
      'function f() {',
      '(class extends ',
    ]) {
      assertRefused(textOf(start.repeat(20_000)), /nested too deeply/);
    }
    for (const link of ['.x', '()', '[0]']) {
      assertRefused(textOf(`a${link.repeat(20_000)}`), /nested too deeply/);
    }
  });
});
