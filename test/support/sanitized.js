'use strict';

// Loaded into every Node process of a sanitized run. Other programs that the tests start, such as
// compilers, are spared the sanitizer: it would only slow them.

const childProcess = require('node:child_process');

const { LD_PRELOAD } = process.env;
if (LD_PRELOAD) {
  delete process.env.LD_PRELOAD;
  for (const name of ['fork', 'spawn', 'spawnSync']) {
    const original = childProcess[name];
    childProcess[name] = (program, args, options = {}) =>
      original(
        program,
        args,
        name === 'fork' || program === process.execPath
          ? { ...options, env: { ...(options.env ?? process.env), LD_PRELOAD } }
          : options,
      );
  }
}
