'use strict';

// Puts before a kernel's code the part of runtime.cuh that it uses.

const fs = require('node:fs');

/** What NVRTC needs for the code. */
const FLAGS = ['-device-int128'];

const PARAGRAPHS = ['../../../kernel/report.cuh', 'runtime.cuh']
  .flatMap((file) => fs.readFileSync(`${__dirname}/${file}`, 'utf8').trim().split('\n\n').slice(1))
  .map((text) => ({ text, name: /^(?:__device__ .*?|struct \S+) (\w+) ?[({]/m.exec(text)?.[1] }));

/** @param {string} code */
function withRuntime(code) {
  let helpers = '';
  for (const { text, name } of PARAGRAPHS.toReversed()) {
    if (RegExp(`js::${name}\\b`).test(helpers + code)) helpers = `${text}\n\n${helpers}`;
  }
  const uses = (/** @type {RegExp} */ pattern) => pattern.test(helpers + code);
  return [
    uses(/__half|2half/) && '#include <cuda_fp16.h>',
    uses(/bfloat16/) && '#include <cuda_bf16.h>',
    // A value that JavaScript works out and never uses is no mistake of this code's.
    '#pragma nv_diag_suppress 111, 128, 177, 550',
    'typedef long long Int;',
    uses(/\bBigInt\b/) && 'typedef __int128 BigInt;',
    helpers && `\nnamespace js {\n\n${helpers}}`,
    `\n${code}`,
  ]
    .filter(Boolean)
    .join('\n');
}

exports.FLAGS = FLAGS;
exports.withRuntime = withRuntime;
