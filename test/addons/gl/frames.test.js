'use strict';

const assert = require('node:assert/strict');
const fc = require('fast-check');
const cuda = require('cudajs');
const { convertColor, mirror } = require('cudajs/gl');
const { assertValues, noise, stall } = require('../../support');

const { CUDAStream, Float32Buffer, Uint8Buffer } = cuda;
const side = fc.integer({ min: 1, max: 21 });

/** The published 8-bit matrices: rows for Y, Cb and Cr, to be divided by 255. */
const MATRICES = {
  bt601: [
    [65.481, 128.553, 24.966],
    [-37.797, -74.203, 112],
    [112, -93.786, -18.214],
  ],
  bt709: [
    [46.559, 156.629, 15.812],
    [-25.664, -86.336, 112],
    [112, -101.73, -10.27],
  ],
};

function referenceYuv(pixels, { width, height, from, to, matrix }) {
  const channel = (row, x, y) => {
    const rgb = [...pixels.subarray(4 * (y * width + x)).subarray(0, 3)];
    if (from === 'bgra') rgb.reverse();
    return (
      (row ? 128 : 16) +
      MATRICES[matrix][row].reduce((sum, weight, i) => sum + (weight * rgb[i]) / 255, 0)
    );
  };
  const planes = [[], [], []];
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      planes[0].push(channel(0, x, y));
      if (x % 2 || y % 2) continue;
      const square = [y, Math.min(y + 1, height - 1)].flatMap((b) =>
        [x, Math.min(x + 1, width - 1)].map((a) => [a, b]),
      );
      for (const row of [1, 2])
        planes[row].push(square.reduce((sum, at) => sum + channel(row, ...at) / 4, 0));
    }
  }
  return to === 'i420'
    ? planes.flat()
    : [...planes[0], ...planes[1].flatMap((cb, i) => [cb, planes[2][i]])];
}

describe('frames', () => {
  it('are mirrored, into a new array or in place', () => {
    const flips = fc.constantFrom('vertical', 'horizontal', 'both');
    const property = fc.property(
      side,
      side,
      fc.integer({ min: 1, max: 4 }),
      flips,
      fc.nat(1),
      (width, height, channels, flip, offset) => {
        const pixels = noise(width * height * channels);
        const expected = Array.from(pixels, (_, i) => {
          const [x, y] = [Math.floor(i / channels) % width, Math.floor(i / channels / width)];
          const [a, b] = [
            flip === 'vertical' ? x : width - 1 - x,
            flip === 'horizontal' ? y : height - 1 - y,
          ];
          return pixels[(b * width + a) * channels + (i % channels)];
        });
        const source = new Uint8Buffer(pixels.length + offset).subarray(offset).copyFrom(pixels);
        assertValues(mirror(source, { width, height, flip }), expected);
        assertValues(mirror(source, { width, height, flip, out: source }), expected);
      },
    );
    fc.assert(property);
    assertValues(
      mirror(new Float32Buffer([0.5, 1.5]), { width: 2, height: 1, flip: 'both' }),
      [1.5, 0.5],
    );
  });

  it('are converted to I420 and NV12, at odd sizes too', () => {
    const options = fc.record({
      width: side,
      height: side,
      from: fc.constantFrom('rgba', 'bgra'),
      to: fc.constantFrom('i420', 'nv12'),
      matrix: fc.constantFrom('bt601', 'bt709'),
    });
    fc.assert(
      fc.property(options, (given) => {
        const pixels = noise(4 * given.width * given.height, given.width);
        const expected = referenceYuv(pixels, given);
        const actual = convertColor(new Uint8Buffer(pixels), { ...given }).toArray();
        assert.equal(actual.length, expected.length);
        actual.forEach((value, i) => assert.ok(Math.abs(value - expected[i]) < 0.51, `byte ${i}`));
      }),
    );
  });

  it('follow earlier work with no stream, and can be captured', () => {
    const [white, stream] = [new Uint8Buffer(4), new CUDAStream()];
    const options = { width: 1, height: 1, from: 'rgba', to: 'i420' };
    stall(stream, 50).fill(white, 255);
    const out = convertColor(white, options);
    assertValues(out, [235, 128, 128]);
    stream
      .capture(() => stream.fill(white, 0) && convertColor(white, { ...options, out }))
      .launch();
    assertValues(out, [16, 128, 128]);
  });

  it('refuse a guess at the channel order, and arrays that do not fit', () => {
    const [pixels, size] = [new Uint8Buffer(32), { width: 2, height: 2 }];
    const source = pixels.subarray(0, 16);
    const yuv = { ...size, from: 'rgba', to: 'nv12' };
    assert.throws(
      () => convertColor(source, { ...size, to: 'i420' }),
      /from must be one of 'rgba', 'bgra'/,
    );
    assert.throws(() => convertColor(pixels, yuv), /source.length must be 4 × 2 × 2/);
    assert.throws(
      () => convertColor(source, { ...yuv, out: new Uint8Buffer(5) }),
      /out.length must be 6/,
    );
    assert.throws(() => convertColor(source, { ...yuv, out: pixels.subarray(15, 21) }), /overlap/);
    assert.throws(() => mirror(source.subarray(1), { ...size, flip: 'both' }), /multiple of 2 × 2/);
    assert.throws(
      () => mirror(source, { ...size, flip: 'both', out: pixels.subarray(4, 20) }),
      /overlap/,
    );
  });
});
