'use strict';

// Builds and loads shortage.c. It changes the addon for good, so use it in a child.

const assert = require('node:assert/strict');
const { loadC } = require('./load-c');

const ADDON = require.resolve('../../build/Release/cudajs.node');

const library = loadC('shortage');
require(ADDON);
assert.ok(library.func('int watch(const char *)')(ADDON));

module.exports = {
  /** Returns whether the plan before this one had yet to strike. */
  failAfter: library.func('bool fail_after(int)'),
  forbidExternalBuffers: () =>
    assert.ok(library.func('int forbid_external_buffers(const char *)')(ADDON)),
};
