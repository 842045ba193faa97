'use strict';

// Runs ResNet-18 from a safetensors file, which export.py can write. With no GPU or no PyTorch, use
// the narrow one that small.py writes.

const fs = require('node:fs');
const { Float32Buffer } = require('cudajs');
const { readSafetensors } = require('cudajs/io');
const ops = require('cudajs/ops');
const { PNG } = require('pngjs');
const { resnet18 } = require('./model');

const USAGE = 'Usage: node examples/resnet WEIGHTS.safetensors [PICTURE.png]';
const SIDE = 224;
/** Of ImageNet's red, green and blue. */
const [MEANS, DEVIATIONS] = [
  [0.485, 0.456, 0.406],
  [0.229, 0.224, 0.225],
];
const TOLERANCE = 1e-4;

/**
 * The picture's middle square, sampled at the nearest pixels.
 * @param {string} file
 */
function readPicture(file) {
  const { width, height, data } = PNG.sync.read(fs.readFileSync(file));
  /** @type {(at: number, size: number) => number} */
  const source = (at, size) =>
    Math.floor(size / 2 + ((at + 0.5) / SIDE - 0.5) * Math.min(width, height));
  const values = Float32Array.from({ length: 3 * SIDE ** 2 }, (_, i) => {
    const [color, y, x] = [Math.floor(i / SIDE ** 2), Math.floor(i / SIDE) % SIDE, i % SIDE];
    const value = data[4 * (source(y, height) * width + source(x, width)) + color] / 255;
    return (value - MEANS[color]) / DEVIATIONS[color];
  });
  return new ops.Tensor(new Float32Buffer(values), [1, 3, SIDE, SIDE]);
}

/** @param {Map<string, ops.Tensor>} weights */
function compareWithTorchvision(weights) {
  const [input, expected] = [weights.get('sample.input'), weights.get('sample.logits')];
  if (!input || !expected)
    throw new Error(`These weights come with no sample, so give a picture.\n${USAGE}`);
  const [gap, largest] = [ops.subtract(resnet18(weights, input), expected), expected].map((x) =>
    Number(ops.max(ops.abs(x)).array[0]),
  );
  if (!(gap <= TOLERANCE * largest))
    throw new Error(`The logits differ from the sample's by ${gap}, and reach ${largest}`);
  console.log(
    `The logits match the sample's to ${(gap / largest).toExponential(1)} of the largest`,
  );
}

async function main() {
  const [file, picture, ...rest] = process.argv.slice(2);
  if (!file || file.startsWith('-') || rest.length > 0) throw new Error(USAGE);
  const weights = new Map(
    [...(await readSafetensors(file))].map(([name, x]) => [name, ops.cast(x, 'float32')]),
  );
  if (!picture) return compareWithTorchvision(weights);
  const { values, indices } = ops.topk(ops.softmax(resnet18(weights, readPicture(picture))), 5);
  for (const [i, share] of Array.from(values.toArray(), Number).entries()) {
    console.log(`Class ${indices.array[i]}: ${(100 * share).toFixed(1)}%`);
  }
}

main().catch((error) => {
  console.error(error.message);
  process.exitCode = 1;
});
