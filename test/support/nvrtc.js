'use strict';

// NVIDIA's own NVRTC needs no GPU, so tests can use it even where the rest is emulated.

const fs = require('node:fs');
const path = require('node:path');
const { findIncludeFolder } = require('../../scripts/api/toolkit');
const { itIf } = require('.');

const REAL_NVRTC = { CUDAJS_EMULATE: '0' };
const toolkit = path.join(findIncludeFolder() ?? '/', '..');
const libraries = ['lib64', 'lib']
  .map((name) => path.join(toolkit, name))
  .find((folder) => fs.existsSync(`${folder}/libnvrtc.so.13`));
const itWithNvrtc = itIf(libraries, 'NVRTC 13');

module.exports = { REAL_NVRTC, itWithNvrtc };
