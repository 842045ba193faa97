'use strict';

// The installed package under the tools that users put around it: test runners and a bundler.

const assert = require('node:assert/strict');
const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');

const BIN = path.join(__dirname, '../../node_modules/.bin');
const VITEST = ['run', '--globals', '--maxWorkers=1'];
/** Each of these runs all of its files in one thread, and loads cudajs anew for every file. */
const RUNNERS = [
  ['jest', '--runInBand', '--testTimeout=120000', '--config={"transform":{}}'],
  ['vitest', '--pool=vmThreads', '--testTimeout=120000', '--vmMemoryLimit=4GB', ...VITEST],
  ['vitest', '--pool=vmForks', '--testTimeout=120000', '--vmMemoryLimit=4GB', ...VITEST],
];

const itWith = (tool, name, fn) =>
  fs.existsSync(`${BIN}/${tool}`) ? it(name, fn) : it.skip(`${name} (needs ${tool})`, fn);

/** `getFolder` gives a project that has the package installed. */
function describeTools(getFolder, env) {
  function run(cwd, program, ...args) {
    const options = { cwd, env: { ...env, NO_COLOR: '1' }, encoding: 'utf8', timeout: 240_000 };
    const { status, stdout, stderr } = spawnSync(program, args, options);
    return { status, output: stdout + stderr };
  }

  /** Runs copies of a suite. It fails if the runner does not exit by itself. */
  function assertPasses([tool, ...flags], suite, copies) {
    const folder = fs.mkdtempSync(`${getFolder()}/${suite}-`);
    fs.writeFileSync(`${folder}/package.json`, '{}');
    for (let i = 0; i < copies; i++)
      fs.copyFileSync(`${__dirname}/suites/${suite}.js`, `${folder}/${i}.test.js`);
    const { status, output } = run(folder, `${BIN}/${tool}`, ...flags);
    assert.equal(status, 0, output);
    assert.match(output, RegExp(`Test (Suites:|Files) +${copies} passed`));
  }

  for (const runner of RUNNERS) {
    const [tool, mode] = runner;
    describe(`under ${tool} ${mode}`, () => {
      itWith(tool, 'works in every file, with fake timers', () =>
        assertPasses(runner, 'everyday', 3),
      );
      itWith(tool, "takes a file's settings, and gives back what finished files held", () =>
        assertPasses(runner, 'holding', 10),
      );
    });
  }

  for (const format of ['cjs', 'esm']) {
    itWith('esbuild', `says how to bundle it as ${format}, and then works`, () => {
      const folder = getFolder();
      const bundle = `out/bundle.${format === 'esm' ? 'mjs' : 'cjs'}`;
      const bundleAndRun = (...flags) => {
        const options = ['--bundle', '--platform=node', `--format=${format}`, ...flags];
        const built = run(folder, `${BIN}/esbuild`, 'app.mjs', `--outfile=${bundle}`, ...options);
        assert.equal(built.status, 0, built.output);
        return run(folder, process.execPath, bundle).output;
      };
      fs.writeFileSync(
        `${folder}/app.mjs`,
        "import { Int32Buffer } from 'cudajs';\nconsole.log(new Int32Buffer([6, 7]).at(1));\n",
      );
      const advice = bundleAndRun();
      assert.match(advice, /Error: cudajs cannot be bundled.*--external:cudajs/);
      assert.doesNotMatch(advice, /npm rebuild/);
      assert.equal(bundleAndRun('--external:cudajs'), '7\n');
    });
  }
}

exports.describeTools = describeTools;
