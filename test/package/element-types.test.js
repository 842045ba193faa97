'use strict';

const assert = require('node:assert/strict');
const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const { ROOT, itIf } = require('../support');

const TSC = `${ROOT}/node_modules/.bin/tsc`;
const OPTIONS =
  '--ignoreConfig --noEmit --strict --types node --module nodenext --target es2022 --lib es2022,dom,esnext.disposable';

describe('a strict program', () => {
  itIf(fs.existsSync(TSC), 'TypeScript')(
    'keeps its element types, and can use the web’s APIs',
    () => {
      const args = [...OPTIONS.split(' '), `${__dirname}/element-types.mts`];
      const { status, stdout, stderr } = spawnSync(TSC, args, { cwd: ROOT, encoding: 'utf8' });
      assert.equal(status, 0, stdout + stderr);
    },
  );
});
