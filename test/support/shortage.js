'use strict';

// Builds and loads shortage.c. It changes the addon for good, so use it in a child.

const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const os = require('node:os');
const koffi = require('koffi');

const ADDON = require.resolve('../../build/Release/cudajs.node');

const folder = fs.mkdtempSync(`${os.tmpdir()}/cudajs-shortage-`);
execFileSync('cc', [
  '-shared',
  '-fPIC',
  // The addon calls into it until the process ends.
  '-Wl,-z,nodelete',
  '-D_GNU_SOURCE',
  `${__dirname}/shortage.c`,
  '-o',
  `${folder}/shortage.so`,
]);
const library = koffi.load(`${folder}/shortage.so`);
fs.rmSync(folder, { recursive: true });

require(ADDON);
assert.ok(library.func('int watch(const char *)')(ADDON));

module.exports = {
  /** Returns whether the plan before this one had yet to strike. */
  failAfter: library.func('bool fail_after(int)'),
  forbidExternalBuffers: () =>
    assert.ok(library.func('int forbid_external_buffers(const char *)')(ADDON)),
};
