'use strict';

const assert = require('node:assert/strict');
const { spawnSync } = require('node:child_process');
const cuda = require('cudajs');
const { ROOT, hasPythonModule, itIf, useFolder } = require('../support');

describe('Python', () => {
  const file = useFolder();

  itIf(!cuda.isEmulated() && hasPythonModule('torch'), 'a GPU and torch')(
    'writes the points that the example draws',
    () => {
      const example = [`${ROOT}/examples/pytorch`, file('out.png')];
      const { status, stdout, stderr } = spawnSync(process.execPath, example, { encoding: 'utf8' });
      assert.equal(status, 0, stderr);
      assert.match(stdout, /Drew 1000000 points/);
    },
  );
});
