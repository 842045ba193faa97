'use strict';

const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const fc = require('fast-check');

fc.configureGlobal({ seed: Number(process.env.CUDAJS_TEST_SEED ?? 20261) });

// The tests neither depend on the user's kernel cache nor fill it.
const cache = fs.mkdtempSync(path.join(os.tmpdir(), 'cudajs-cache-'));
process.env.CUDAJS_CACHE_DIR = cache;
process.on('exit', () => fs.rmSync(cache, { recursive: true, force: true }));

// compute-sanitizer sets this, and children that it does not follow would wait for it.
delete process.env.NVTX_INJECTION64_PATH;
