'use strict';

const assert = require('node:assert/strict');
const fs = require('node:fs');
const { inChild, useFolder } = require('../support');
const { REAL_NVRTC, itWithNvrtc } = require('../support/nvrtc');

const KERNEL = '\n__global__ void k(int *out) { *out = VALUE; }';
const BOM = '\uFEFF';

describe('headers on disk, under NVRTC', () => {
  const file = useFolder();
  const write = (files) => Object.entries(files).forEach(([name, text]) => file(name, text));
  const entryCount = () => fs.readdirSync(file('cache')).length;

  /** Builds each case in turn, with `edits` written first, and gives the values that were stored. */
  async function storedValues(cases) {
    const output = await inChild(
      ({ cuda, args }) => {
        const { decodeModule } = require('./lib/compiler/module-format');
        process.chdir(args.folder);
        const values = args.cases.map(({ source, options, edits = {} }) => {
          for (const edit of Object.entries(edits)) require('node:fs').writeFileSync(...edit);
          try {
            const { ptx } = decodeModule(
              cuda.buildModule(source + args.kernel, { ...options, compatibility: 1 }),
            );
            return Number(/, (\d+);\s+st\.global/.exec(ptx)[1]);
          } catch (error) {
            return error.message;
          }
        });
        console.log(JSON.stringify(values));
      },
      {
        args: { cases, folder: file(), kernel: KERNEL },
        env: { ...REAL_NVRTC, CUDAJS_CACHE_DIR: file('cache') },
      },
    );
    return JSON.parse(output);
  }

  /** Each case is built with its header defining 1, and then 2. */
  async function assertSeesEdits(cases) {
    const twice = cases.flatMap(([header, source, options]) =>
      [1, 2].map((value) => ({ source, options, edits: { [header]: `#define VALUE ${value}\n` } })),
    );
    assert.deepEqual(
      await storedValues(twice),
      cases.flatMap(() => [1, 2]),
    );
  }

  itWithNvrtc('are part of the cache’s key, however the include is spelled', async () => {
    write({ 'outer.h': '#include "réglages.h"', 'far/deep/up.h': '#include "../g.h"', 'i/x': '' });
    fs.symlinkSync(file('far/deep'), file('link'));
    const cases = [
      ['réglages.h', '#include "outer.h"'],
      ['g.h', '# /* gain */ include "g.h"'],
      ['g.h', '#include /* two\nlines */ "g.h"'],
      ['g.h', '#inc\\\nlude "g\\\n.h"'],
      ['g.h', '%:include "g.h"'],
      ['far/g.h', '#include "link/up.h"'],
      ['i/g.h', '#include <g.h>', { flags: [' -I i '] }],
      ['i/g.h', '#include <g.h>', { flags: ['--include-path', 'i'] }],
      ['g.h', '', { name: 'far/k.cu', flags: ['--pre-include=g.h'] }],
    ];
    await assertSeesEdits(cases);
    assert.equal(entryCount(), 2 * cases.length);
  });

  itWithNvrtc('are not cached where a macro or the toolkit includes them', async () => {
    write({ 'i/cuda/std/version': '' });
    await assertSeesEdits([
      ['g.h', '#define TEXT(x) #x\n#include TEXT(g.h)'],
      ['g.h', '#include HEADER', { flags: ['-DHEADER="g.h"'] }],
    ]);
    const shadowing = [1, 2].map((value) => ({
      source: '#include <cuda/std/limits>',
      options: { includePaths: ['i'] },
      edits: { 'i/cuda/std/version': `#include_next <cuda/std/version>\n#define VALUE ${value}\n` },
    }));
    assert.deepEqual(await storedValues(shadowing), [1, 2]);
    assert.equal(
      typeof (await storedValues([{ source: '#define VALUE __TIME__[0]' }]))[0],
      'number',
    );
    assert.equal(entryCount(), 0);
  });

  itWithNvrtc('are seen by __has_include once they exist', async () => {
    const tests = [
      ['a.h', '#if defined(__has_include) && __has_include /* */ ("a.h")'],
      ['b.h', '#define HAS __has_include\n#if HAS("b.h")'],
      ['c.h', '#define NAME "c.h"\n#if __has_include(NAME)'],
    ];
    const cases = tests.flatMap(([header, test]) => {
      const source = `${test}\n#define VALUE 2\n#else\n#define VALUE 1\n#endif`;
      return [{ source }, { source, edits: { [header]: '' } }];
    });
    assert.deepEqual(await storedValues(cases), [1, 2, 1, 2, 1, 2]);
    assert.equal(entryCount(), 2);
  });

  itWithNvrtc('may start with a byte order mark, at any depth', async () => {
    write({
      'a/outer.h': '#include "config.h"\n',
      'a/config.h': `${BOM}#pragma once\r\n#include "plain.h"\r\nconstexpr int A = 1 + \\\r\n PLAIN;\r\n`,
      'a/plain.h': '#define PLAIN 20\n',
      'b/outer.h': `${BOM}#include "config.h"\n#include "../a/config.h"\n`,
      'b/config.h': `${BOM}constexpr int B = 300;`,
      'v.h': `${BOM}#define VALUE 4`,
    });
    const both = '#include "a/outer.h"\n#include <outer.h>\n#define VALUE A + B';
    const options = { includePaths: ['b'] };
    const values = await storedValues([
      { source: both, options },
      { source: both, options, edits: { 'b/config.h': `${BOM}constexpr int B = 500;` } },
      { source: '#include HEADER', options: { defines: { HEADER: '"v.h"' } } },
      { source: '', options: { flags: ['--pre-include=v.h'] } },
      { source: '#include "m.h"', options: { headers: { 'm.h': '#include "v.h"' } } },
    ]);
    assert.deepEqual(values, [321, 521, 4, 4, 4]);
  });

  itWithNvrtc('keep their names and lines in errors, and a bad encoding is named', async () => {
    write({
      'bad.h': `${BOM}\nint x = nope;`,
      'wide.h': Buffer.from(`${BOM}#define VALUE 1\n`, 'utf16le'),
      'v.h': `${BOM}#define VALUE 4`,
    });
    const [bad, wide, hidden] = await storedValues(
      ['#include "bad.h"', '#include "wide.h"', '#define TEXT(x) #x\n#include TEXT(v.h)'].map(
        (source) => ({ source }),
      ),
    );
    assert.match(bad, /bad\.h:2 did not compile[^]*nope/);
    assert.match(wide, /wide\.h:1 did not compile.*save it as UTF-8/);
    assert.match(hidden, /v\.h:1 did not compile.*byte order mark/);
  });
});
