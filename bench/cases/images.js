'use strict';

// Resizing, which images.py times in PyTorch too, and JPEG at the pace of a live view.

const assert = require('node:assert/strict');
const { scope } = require('cudajs');
const { decode, encode, resize } = require('cudajs/image');
const ops = require('cudajs/ops');
const { watchDelay } = require('../delay');
const { askPeers, compare } = require('../jobs/compare');
const { pattern } = require('../jobs/inputs');
const { atLeast, race } = require('../measure');

/** @import { DType } from 'cudajs' */
/** @import { Row } from '../measure' */

/** @type {{ from: number[], to: number[], type: DType, filter: any, antialias: boolean }[]} */
const RESIZES = JSON.parse(require('node:fs').readFileSync(`${__dirname}/../resizes.json`, 'utf8'));
const TARGET = atLeast(1, 'PyTorch', 'PyTorch, channels last');
const FRAMES = 120;
/** At 60 frames a second. */
const FRAME_MILLISECONDS = 16.6;

/** @type {(shape: number[], type: DType) => ops.Tensor} */
const speckle = (shape, type) =>
  scope(() => ops.cast(ops.add(pattern(shape, 30, 'float32', 127), 128), type));

/** @returns {AsyncGenerator<Row>} */
async function* resizing() {
  const peers = askPeers('images.py', 'resizing');
  for (const [i, { from, to, type, filter, antialias }] of RESIZES.entries()) {
    const name =
      `\`resize\` of ${type} [${from.join(', ')}] to [${to.join(', ')}], ` +
      `${filter}${antialias ? ' with antialiasing' : ''}`;
    const image = speckle(from, type);
    const options = { height: to[0], width: to[1], filter, antialias };
    // A byte may be rounded either way, and PyTorch holds positions as float32.
    const settings = { target: TARGET, tolerance: 1e-2 };
    yield* compare({ [name]: peers[i] }, name, () => resize(image, options), settings);
    image.dispose();
  }
}

/** @type {(name: string, run: () => Promise<unknown>) => AsyncGenerator<Row>} */
async function* atFrameRate(name, run) {
  await run();
  const stop = watchDelay();
  const { cudajs } = await race({ cudajs: { run } }, { rounds: FRAMES });
  const delays = stop(name);
  yield {
    name,
    values: cudajs.map((seconds) => 1000 * seconds),
    unit: 'ms',
    atMost: FRAME_MILLISECONDS,
  };
  yield* delays;
}

/** @returns {AsyncGenerator<Row>} */
async function* jpeg() {
  const frame = scope(() =>
    resize(speckle([135, 240, 4], 'uint8'), { width: 1920, filter: 'cubic' }),
  );
  const file = await encode(frame, { format: 'jpeg' });
  const read = await decode(file);
  const error = scope(() => {
    const colors = ops.cast(frame.slice(null, null, [0, 3]), 'float32');
    return Number(ops.mean(ops.abs(ops.subtract(colors, read))).item());
  });
  assert.ok(error < 8, `A sample is off by ${error} on average`);

  yield* atFrameRate('`encode` of 1080p RGBA as JPEG', () => encode(frame, { format: 'jpeg' }));
  yield* atFrameRate('`decode` of that JPEG', async () => (await decode(file)).dispose());
}

module.exports = { jpeg, resizing };
