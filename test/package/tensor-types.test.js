'use strict';

const assert = require('node:assert/strict');
const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const { ROOT, itIf } = require('../support');

const TSC = `${ROOT}/node_modules/.bin/tsc`;
const OPTIONS =
  '--ignoreConfig --noEmit --strict --types node --module nodenext --target es2022 --lib es2022,dom,esnext.disposable';

describe('a strict program with tensors', () => {
  itIf(fs.existsSync(TSC), 'TypeScript')(
    'knows their elements, and can pass them as arrays',
    () => {
      const args = [...OPTIONS.split(' '), `${__dirname}/tensor-types.mts`];
      const { status, stdout, stderr } = spawnSync(TSC, args, { cwd: ROOT, encoding: 'utf8' });
      assert.equal(status, 0, stdout + stderr);
    },
  );
});
