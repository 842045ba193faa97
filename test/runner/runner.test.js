'use strict';

const assert = require('node:assert/strict');
const { spawnSync } = require('node:child_process');
const { useFolder } = require('../support');
const { planRun } = require('./plan');

describe('the test runner', () => {
  const file = useFolder();
  const run = (sources, ...options) =>
    spawnSync(
      process.execPath,
      [__dirname, ...sources.map((source, i) => file(`${i}.test.js`, source)), ...options],
      { encoding: 'utf8' },
    );

  it('gives each file a process of its own, with gc(), and adds up their results', () => {
    const source = `it('a', () => { gc(); Object.defineProperty(globalThis, 'mark', { value: {} }); });
      it('b');`;
    const { status, stdout } = run([source, source], '--jobs=1');
    assert.equal(status, 0, stdout);
    assert.match(stdout, /\n {2}2 passing \(\d+s\)\n {2}2 pending\n$/);
  });

  it('fails for a test that fails, and a file that cannot load, stops short or ends badly', () => {
    const { status, stdout } = run(
      [
        "it('a', () => { throw new Error('on purpose'); });",
        "require('./missing');",
        "it('a', () => process.exit(0));",
        "it('a', () => void process.on('exit', () => process.kill(process.pid, 'SIGKILL')));",
        "it.only('a', () => {});",
      ],
      '--forbid-only',
    );
    assert.equal(status, 1);
    assert.match(stdout, /1 passing .*\n {2}5 failing[^]*Error: on purpose/);
  });

  it('runs only the tests that are named, and fails if there is none', () => {
    const source = "it('one', () => {}); it('other', () => { throw 1; });";
    assert.deepEqual(
      ['one', 'neither'].map((name) => run([source], '-g', name).status),
      [0, 1],
    );
  });

  it('finds every file once, and keeps the large ones apart', () => {
    const { batches } = planRun([`--ignore=${__dirname}/../native`]);
    const files = batches.flat();
    assert.ok(files.includes('test/runner/runner.test.js') && batches[0].length > 1);
    assert.equal(new Set(files).size, files.length);
    assert.doesNotMatch(files.join(), /test\/native/);
    assert.doesNotMatch(batches.slice(1).join(), /\/large\.test/);
  });
});
