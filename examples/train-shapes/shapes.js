'use strict';

// Draws noisy pictures of shapes on the GPU, each at a random place, size and angle.

const { Int32Buffer } = require('cudajs');
const { kernel } = require('cudajs/jit');
const ops = require('cudajs/ops');

const NAMES = ['disc', 'square', 'triangle', 'cross'];
/** The shapes are measured in these parts of a picture's side. */
const UNITS = 32;
const CHOICES = 4;

const draw = kernel(
  (gpu, pixels, labels, chances, side) => {
    const picture = Math.floor(gpu.index / (side * side));
    const at = picture * CHOICES;
    const radius = 7 + 4 * chances[at];
    const angle = 2 * Math.PI * chances[at + 1];
    const across = ((gpu.index % side) * UNITS) / side - 12 - 8 * chances[at + 2];
    const down = ((Math.floor(gpu.index / side) % side) * UNITS) / side - 12 - 8 * chances[at + 3];
    const x = Math.abs(across * Math.cos(angle) + down * Math.sin(angle)) / radius;
    const y = (down * Math.cos(angle) - across * Math.sin(angle)) / radius;
    let isInside = x * x + y * y < 0.7;
    if (labels[picture] === 1) isInside = Math.max(x, Math.abs(y)) < 0.7;
    if (labels[picture] === 2) isInside = y > -0.5 && y < 1 - Math.sqrt(3) * x;
    if (labels[picture] === 3)
      isInside = Math.min(x, Math.abs(y)) < 0.25 && Math.max(x, Math.abs(y)) < 1;
    if (isInside) pixels[gpu.index] += 1;
  },
  { constants: { UNITS, CHOICES } },
);

/**
 * @param {number} count
 * @param {number} side in pixels
 * @param {number} seed
 */
function makeShapes(count, side, seed) {
  const labels = Int32Buffer.from({ length: count }, (_, i) => i % NAMES.length);
  const pictures = ops.normal([count, 1, side, side], { seed: 2 * seed, deviation: 0.1 });
  draw(pictures.array, labels, ops.uniform([count, CHOICES], { seed: 2 * seed + 1 }).array, side);
  return { pictures, labels };
}

module.exports = { NAMES, makeShapes };
