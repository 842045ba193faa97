'use strict';

const assert = require('node:assert/strict');
const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { PNG } = require('pngjs');
const { ROOT, useFolder } = require('../support');

describe('the share-and-render example', () => {
  const file = useFolder();

  function run(contents, args = [], env = {}) {
    file('my points.bin', contents);
    return spawnSync(
      process.execPath,
      [path.join(ROOT, 'examples/share-and-render'), 'my points.bin', ...args],
      {
        env: { ...process.env, INIT_CWD: file(), ...env },
        encoding: 'utf8',
      },
    );
  }

  it('draws a user’s file, far from the origin, without its broken points', () => {
    const { status, stdout, stderr } = run(
      Float32Array.of(5000, 0, 0, 5010, 0, 0, NaN, 0, 0, 5000, 0, 10),
    );
    assert.equal(status, 0, stderr);
    assert.match(
      stdout,
      /Device: .+\nGL renderer: .+\nShared: +72 bytes, 3 points\nFrames: +12, .*\n.*\nPicture: .*points\.png/,
    );
    assert.match(stderr, /Left out 1 /);
    const { data } = PNG.sync.read(fs.readFileSync(file('points.png')));
    const count = (color) =>
      data.filter(
        (_, i) => i % 4 === 0 && color.every((value, c) => Math.abs(data[i + c] - 255 * value) < 1),
      ).length;
    assert.deepEqual([count([0.15, 0.45, 1]), count([1, 0.75, 0.3])], [32, 16]);
  });

  it('still draws where kernels cannot be compiled, and says so', () => {
    const noCompiler = { CUDAJS_NVRTC: file(), CXX: file('no-compiler'), CUDAJS_CACHE_MB: '0' };
    const { status, stdout, stderr } = run(new Float32Array(3), [], noCompiler);
    assert.equal(status, 0, stderr);
    assert.match(stdout, /Frames: +1. The simulation was left out/);
    assert.ok(fs.existsSync(file('points.png')));
  });

  it('explains a file that is not raw points, and a picture that cannot be written', () => {
    const cases = [
      [[new Uint8Array(13)], /13 bytes, and a point takes 12/],
      [[''], /0 bytes/],
      [['1.0,2.0,3.0\n4.0,5.0,6.0\n'], /is text/],
      [[new Float32Array(3).fill(NaN)], /no point/],
      [[new Float32Array(3), ['--out', 'no/such/folder.png']], /ENOENT/],
    ];
    for (const [args, message] of cases) {
      const { status, stderr } = run(...args);
      assert.equal(status, 1);
      assert.match(stderr, message);
    }
  });
});
