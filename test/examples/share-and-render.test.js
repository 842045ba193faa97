'use strict';

const assert = require('node:assert/strict');
const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { deflateSync, gzipSync } = require('node:zlib');
const { PNG } = require('pngjs');
const { readCoordinates } = require('../../examples/share-and-render/points-file');
const { ROOT, noise, useFolder } = require('../support');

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

  it('does not draw over its input', () => {
    const points = Float32Array.of(1, 2, 3);
    fs.linkSync(file('my points.bin', points), file('points.png'));
    const { status, stderr } = run(points);
    assert.deepEqual([status, /would overwrite my points\.bin/.test(stderr)], [1, true], stderr);
    assert.equal(fs.statSync(file('my points.bin')).size, 12);
  });

  const wave = (scale, i = 0) => Array.from({ length: 900 }, () => scale * Math.sin(++i * i));

  it('names the cause for other files whose length would fit', () => {
    const rows = '1.5;-2;3e2\r\n4;5;6\r\n';
    const floats = Float32Array.from(wave(1));
    const cases = [
      [Buffer.from(`\uFEFF${rows}`, 'utf16le'), /is text/],
      [Buffer.from(`высота\n${rows}`, 'utf16le').swap16(), /is text/],
      [Buffer.from('\uFEFFno points here', 'utf16le'), /is text/],
      [Buffer.from(`x;y;élévation\n${rows}`), /is text/],
      [Buffer.from('é,y,z\n"1","2","3"\n', 'latin1'), /is text/],
      [Buffer.from('x,y,hauteur\n'), /is text/],
      [gzipSync(floats), /gzip: unpack it/],
      [deflateSync(noise(6000)), /does not read as coordinates/],
      [Buffer.from(Float64Array.from(wave(1)).buffer), /float64/],
      [Buffer.from(Int32Array.from(wave(1000)).buffer), /integers/],
      [Buffer.from(floats.slice().buffer).swap32(), /big-endian/],
    ];
    for (const [bytes, message] of cases) {
      const padded = Buffer.concat([bytes], 12 * Math.ceil(bytes.length / 12));
      assert.throws(() => readCoordinates(file('points', padded)), message);
    }
  });

  it('takes raw points of every scale, and ones that start like text', () => {
    const scales = [1e-25, 1e-9, 1e-4, 0.005, 1, 1e6, 1e25];
    const clouds = [
      ...scales.map((scale) => wave(scale)),
      wave(50).map(Math.round),
      wave(5).map((value) => Math.round(10 * value) / 10),
      wave(1).map((value, i) => (i % 4 ? value : 3.4e38)),
      [new Float32Array(Uint8Array.of(0xff, 0xfe, 0x20, 0x41).buffer)[0], 0.7, 10],
    ];
    for (const cloud of clouds.map((values) => Float32Array.from(values))) {
      assert.deepEqual(readCoordinates(file('points', cloud)), cloud);
    }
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
