'use strict';

// Draws the Mandelbrot set with a kernel in JavaScript: node examples/mandelbrot [OUT.png] [WIDTH]

const fs = require('node:fs');
const { Uint8ClampedBuffer } = require('cudajs');
const { kernel } = require('cudajs/jit');
const { PNG } = require('pngjs');

const MOST_STEPS = 300;

/**
 * How long a point takes to fly off, smoothed between whole steps, or 0 if it stays.
 * @type {(real: number, imaginary: number) => number}
 */
function escapeTime(real, imaginary) {
  let x = 0;
  let y = 0;
  for (let step = 0; step < MOST_STEPS; step++) {
    const nextX = x * x - y * y + real;
    y = 2 * x * y + imaginary;
    x = nextX;
    if (x * x + y * y > 256) return step + 3 - Math.log2(Math.log(x * x + y * y));
  }
  return 0;
}

const paint = kernel(
  (gpu, pixels, width, height) => {
    const { x, y } = gpu.globalIdx;
    const time = escapeTime((3 * x) / width - 2.2, (3 * (y - height / 2)) / width);
    const at = 4 * (y * width + x);
    for (let channel = 0; channel < 3; channel++) {
      pixels[at + channel] =
        time && 128 + 127 * Math.cos(2.6 + 0.9 * Math.sqrt(time) + 0.6 * channel);
    }
    pixels[at + 3] = 255;
  },
  { functions: { escapeTime }, constants: { MOST_STEPS } },
);

const [out = 'mandelbrot.png', given = '1200'] = process.argv.slice(2);
const [width, height] = [Number(given), Math.round(0.75 * Number(given))];
const pixels = new Uint8ClampedBuffer(4 * width * height);
paint.launch({ threads: [width, height] }, pixels, width, height);

const png = new PNG({ width, height });
png.data.set(pixels.toArray());
fs.writeFileSync(out, PNG.sync.write(png));
console.log(`Drew ${width} × ${height} pixels into ${out}`);
