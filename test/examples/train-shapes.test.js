'use strict';

const assert = require('node:assert/strict');
const { spawnSync } = require('node:child_process');
const { ROOT, hasLibrary, itIf } = require('../support');

const hasBoth = hasLibrary('cuBLASLt') && hasLibrary('cuDNN');

function train(...args) {
  const { status, stdout, stderr } = spawnSync(
    process.execPath,
    [`${ROOT}/examples/train-shapes`, ...args],
    { encoding: 'utf8' },
  );
  assert.equal(status, 0, stdout + stderr);
  return stdout;
}

describe('the example', () => {
  itIf(hasBoth, 'cuBLASLt and cuDNN')('of training learns to classify shapes', () =>
    assert.match(train(), /(9[89]|100)\.\d% of unseen shapes right\n$/),
  );

  // A guess is right one time in four.
  it('of training learns at a small size', () =>
    assert.match(train('--small'), /([6-9]\d|100)\.\d% of unseen shapes right\n$/));
});
