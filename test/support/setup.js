'use strict';

const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const fc = require('fast-check');

fc.configureGlobal({ seed: Number(process.env.CUDAJS_TEST_SEED ?? 20261) });

function makeCache() {
  const cache = fs.mkdtempSync(path.join(os.tmpdir(), 'cudajs-cache-'));
  process.on('exit', () => fs.rmSync(cache, { recursive: true, force: true }));
  return cache;
}

// The tests neither depend on the user's kernel cache nor fill it. The runner makes one for all files.
process.env.CUDAJS_CACHE_DIR = process.env.CUDAJS_TEST_CACHE ?? makeCache();

// compute-sanitizer sets this, and children that it does not follow would wait for it.
delete process.env.NVTX_INJECTION64_PATH;
