'use strict';

const fc = require('fast-check');

fc.configureGlobal({ seed: Number(process.env.CUDAJS_TEST_SEED ?? 20261) });
