'use strict';

const assert = require('node:assert/strict');
const fs = require('node:fs');
const cuda = require('cudajs');
const { inChild, useFolder } = require('../support');
const { mostStepsInATurn } = require('../support/turns');

describe('the kernel cache', () => {
  const file = useFolder();
  const saved = { ...process.env };
  beforeEach(() => (process.env.CUDAJS_CACHE_DIR = file('cache')));
  afterEach(() => {
    process.env.CUDAJS_CACHE_DIR = saved.CUDAJS_CACHE_DIR;
    delete process.env.CUDAJS_CACHE_MB;
  });

  const sourceOf = (before) => `${before}\n__global__ void k(int *out) { *out = VALUE; }`;
  const entries = () => fs.readdirSync(file('cache')).map((name) => file(`cache/${name}`));
  function run(before, options) {
    const out = new cuda.Int32Buffer(1);
    cuda.compile(sourceOf(before), options).kernel('k').launch({ threads: 1 }, out);
    return out[0];
  }

  it('serves several processes at once, and a hit needs no compiler', async () => {
    const args = sourceOf('#define VALUE 1');
    await Promise.all(
      [1, 2, 3].map(() => inChild(({ cuda, args }) => cuda.compile(args), { args })),
    );
    assert.equal(entries().length, 1);
    assert.deepEqual(
      [file('cache'), ...entries()].map((name) => fs.statSync(name).mode & 0o777),
      [0o700, 0o600],
    );
    await inChild(
      ({ cuda, assert, args }) => {
        assert.equal(cuda.compile(args).kernel('k').signature, 'int*');
        assert.doesNotMatch(require('node:fs').readFileSync('/proc/self/maps', 'utf8'), /libnvrtc/);
      },
      { args, env: { CXX: file('no-compiler') } },
    );
  });

  it('is keyed by options, and by every file that is or could be included', () => {
    const options = { includePaths: [file('first'), file('second')] };
    file('second/outer.h', '#include <inner.h>');
    file('second/inner.h', '#define VALUE 1');
    assert.equal(run('#include <outer.h>', options), 1);
    file('second/inner.h', '#define VALUE 2');
    assert.equal(run('#include <outer.h>', options), 2);
    file('first/inner.h', '#define VALUE 3');
    assert.equal(run('#include <outer.h>', options), 3);

    const hidden = '#define NAME <inner.h>\n#include NAME';
    assert.equal(run(hidden, options), 3);
    file('first/inner.h', '#define VALUE 4');
    assert.equal(run(hidden, options), 4);
    assert.deepEqual(
      [5, 6].map((VALUE) => run('', { defines: { VALUE } })),
      [5, 6],
    );
  });

  it('replaces a damaged entry', () => {
    run('#define VALUE 1');
    const [entry] = entries();
    const whole = fs.readFileSync(entry);
    for (const damaged of [whole.subarray(0, 30), whole.with(-9, ~whole.at(-9))]) {
      fs.writeFileSync(entry, damaged);
      assert.equal(run('#define VALUE 1'), 1);
      assert.equal(cuda.loadModule(fs.readFileSync(entry)).kernel('k').name, 'k');
    }
  });

  it('is not used where it cannot be made, or where others can write', () => {
    fs.mkdirSync(file('cache'));
    fs.chmodSync(file('cache'), 0o777);
    assert.equal(run('#define VALUE 1'), 1);
    assert.deepEqual(entries(), []);
    process.env.CUDAJS_CACHE_DIR = `${file('a file', '')}/cache`;
    assert.equal(run('#define VALUE 2'), 2);
  });

  it('stays within its size, dropping what was used longest ago and nothing else', () => {
    run('#define VALUE 1');
    const [first] = entries();
    process.env.CUDAJS_CACHE_MB = String((2.5 * fs.statSync(first).size) / 2 ** 20);
    const notes = file('cache/notes.txt', 'mine');
    run('#define VALUE 2');
    const second = entries().find((name) => name !== first && name !== notes);
    run('#define VALUE 1');
    run('#define VALUE 3');
    assert.deepEqual(
      [first, second, notes].map((name) => fs.existsSync(name)),
      [true, false, true],
    );
    assert.equal(entries().length, 3);
  });

  /** Entries of another process's, of a kilobyte each. */
  const fill = (count) =>
    Array.from({ length: count }, (_, i) =>
      file(`cache/${String(i).padStart(64, '0')}.cudajs`, 'x'.repeat(1024)),
    );

  /** Calls `seen` whenever a function of fs is used on one of some files, until `work` is done. */
  async function watching(name, files, seen, work) {
    const original = fs[name];
    fs[name] = (first, ...rest) => (files.includes(first) && seen(), original(first, ...rest));
    try {
      await work();
    } finally {
      fs[name] = original;
    }
  }

  it('is listed once for many new entries, and still stays within its size', async () => {
    const source = sourceOf('#define VALUE 0');
    const limit = 45 * cuda.buildModule(source).length;
    process.env.CUDAJS_CACHE_MB = String(limit / 2 ** 20);
    fill(Math.ceil(limit / 1024));
    let listings = 0;
    await watching(
      'readdirSync',
      [file('cache')],
      () => listings++,
      () => {
        for (let value = 1; value <= 7; value++) assert.equal(run(`#define VALUE ${value}`), value);
      },
    );
    assert.equal(listings, 1);
    assert.ok(entries().reduce((sum, name) => sum + fs.statSync(name).size, 0) <= limit);
  });

  it('lets the event loop turn while compileAsync lists it', async () => {
    fs.mkdirSync(file('cache'), { mode: 0o700 });
    const files = fill(50);
    const compile = () => cuda.compileAsync(sourceOf('#define VALUE 1'));
    const most = await mostStepsInATurn((takeStep) =>
      watching('statSync', files, takeStep, compile),
    );
    assert.ok(most >= 1 && most <= 2, `${most} entries in one turn`);
  });

  it('lets the event loop turn while compileAsync reads headers', async () => {
    const files = Array.from({ length: 20 }, (_, i) =>
      fs.realpathSync(file(`headers/${i}.h`, `#define VALUE${i} ${i}`)),
    );
    const source = sourceOf(
      `${files.map((_, i) => `#include "${i}.h"\n`).join('')}#define VALUE VALUE7`,
    );
    const compile = () => cuda.compileAsync(source, { includePaths: [file('headers')] });
    const most = await mostStepsInATurn((takeStep) =>
      watching('readFileSync', files, takeStep, compile),
    );
    assert.ok(most >= 1 && most <= 2, `${most} headers in one turn`);
    assert.equal(entries().length, 1);
  });
});
