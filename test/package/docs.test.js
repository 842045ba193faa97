'use strict';

// Runs every JavaScript sample of the README and the docs, and follows their links.

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { inRanks } = require('../addons/nccl/support');
const { ROOT, hasLibrary, hasRuntime, inChild, itIf } = require('../support');

const PAGES = [
  'README.md',
  'CONTRIBUTING.md',
  ...fs
    .readdirSync(`${ROOT}/docs`)
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];
const read = (page) => fs.readFileSync(path.join(ROOT, page), 'utf8');

/** A sample is a fragment. This supplies what it takes for granted, and the child that it talks to. */
async function runSample({ cuda, assert, args: sample }) {
  const gl = require('cudajs/gl');
  const [own, childs = ''] = sample.split(/^\/\/ (?:In the child|The importer|The reader).*/m);
  const AsyncFunction = (async () => {}).constructor;
  const makers = {
    array: () => new cuda.Float32Buffer(4),
    x: () => new cuda.Float32Buffer(4),
    n: () => 4,
    points: () => new cuda.Float32Buffer(6),
    vertices: () => new cuda.Float32Buffer(6),
    stream: () => new cuda.CUDAStream(),
    step: () => cuda.compile('__global__ void step(float *x, int n) {}').kernel('step'),
    file: () => require('node:fs/promises').open('README.md'),
    name: () =>
      gl.createContext() && require('./test/support/gl').loadGl().createBuffer(new Float32Array(6)),
    child: () =>
      require('node:child_process')
        .spawn(
          process.execPath,
          [
            '-e',
            `const { CUDAArray, CUDAEvent, Float32Buffer, openChannel } = require('cudajs');${childs}`,
          ],
          { stdio: ['ignore', 1, 2, 'ipc'] },
        )
        .once('exit', (status) => assert.equal(status, 0)),
  };
  const given = { ...cuda, ...gl, require, assert };
  for (const [key, make] of Object.entries(makers)) {
    if (RegExp(`\\b${key}\\b`).test(own) && !own.includes(`const ${key} `))
      given[key] = await make();
  }
  // Where a sample shows an array as a result, that is checked.
  const checked = own.replace(
    /^(await .*); \/\/ Float32Array (\[.*\])$/m,
    'assert.deepEqual([...($1)], $2);',
  );
  await new AsyncFunction(...Object.keys(given), `{${checked}}`)(...Object.values(given));
  await given.file?.close();
}

describe('the manual', () => {
  for (const page of PAGES) {
    [...read(page).matchAll(/^```js\n([^]*?)^```/gm)].forEach(([, sample], i) => {
      const [isThere, needed] = sample.includes('cudajs/nccl')
        ? [hasLibrary('NCCL'), 'NCCL']
        : [!sample.includes('runtime') || hasRuntime(), 'libcudart'];
      itIf(isThere, needed)(`has a sample ${i + 1} in ${page} that runs`, () =>
        needed === 'NCCL'
          ? inRanks(runSample, { args: sample })
          : inChild(runSample, { args: sample }),
      );
    });
  }

  it('has links that lead somewhere', () => {
    for (const page of PAGES) {
      for (const [link, target, heading] of read(page).matchAll(
        /\]\((?!http)([^)#]*)(?:#([^)]*))?\)/g,
      )) {
        const file = target ? path.join(path.dirname(page), target) : page;
        assert.ok(fs.existsSync(path.join(ROOT, file)), `${page}: ${link}`);
        if (heading)
          assert.match(
            read(file),
            RegExp(`^#+ ${heading.replaceAll('-', '[ -]')}$`, 'im'),
            `${page}: ${link}`,
          );
      }
    }
  });
});
