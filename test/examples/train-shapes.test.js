'use strict';

const assert = require('node:assert/strict');
const { spawnSync } = require('node:child_process');
const { ROOT, hasLibrary, itIf } = require('../support');

const hasBoth = hasLibrary('cuBLASLt') && hasLibrary('cuDNN');

describe('the example', () => {
  itIf(hasBoth, 'cuBLASLt and cuDNN')('of training learns to classify shapes', () => {
    const { status, stdout, stderr } = spawnSync(
      process.execPath,
      [`${ROOT}/examples/train-shapes`],
      { encoding: 'utf8' },
    );
    assert.equal(status, 0, stdout + stderr);
    assert.match(stdout, /(9[89]|100)\.\d% of unseen shapes right\n$/);
  });
});
