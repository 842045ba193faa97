'use strict';

// What cuBLASLt and cuDNN run. peers.py times the same in PyTorch.

const assert = require('node:assert/strict');
const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { CUDAStream } = require('cudajs');
const { readSafetensors } = require('cudajs/io');
const ops = require('cudajs/ops');
const { resnet18 } = require('../../examples/resnet/model');
const { atLeast, queuing, race } = require('../measure');

/** @import { Row } from '../measure' */

const SIDE = 4096;
const [REPEATS, WARM_UPS] = [10, 50];
const TOLERANCES = { float32: 1e-4, bfloat16: 1e-2, tf32: 1e-2 };

/** @type {(actual: ops.Tensor, expected: ops.Tensor, tolerance: number) => void} */
function assertNear(actual, expected, tolerance) {
  const [gap, largest] = [ops.subtract(ops.cast(actual, expected.dtype), expected), expected].map(
    (x) => Number(ops.max(ops.abs(x)).array[0]),
  );
  assert.ok(gap < tolerance * largest, `The values differ by ${gap}, and reach ${largest}`);
}

/** @returns {AsyncGenerator<Row>} */
async function* layers() {
  const stream = new CUDAStream();
  for (const type of /** @type {const} */ (['float32', 'bfloat16'])) {
    const [a, b, images, filter] = [
      [SIDE, SIDE],
      [SIDE, SIDE],
      [64, 128, 56, 56],
      [128, 128, 3, 3],
    ].map((shape, seed) => ops.normal(shape, { seed, type }));
    const wide = (/** @type {ops.Tensor} */ x) => ops.cast(x, 'float64');
    // The checks are of one column and one pixel, by our own kernels.
    const column = ops.sum(ops.multiply(wide(a), wide(b.slice(null, -1))), { axis: 1 });
    const pixel = ops.sum(
      ops.multiply(wide(filter), wide(images.slice(-1, null, [0, 3], [0, 3]))),
      { axis: [1, 2, 3] },
    );
    /** @type {[string, () => ops.Tensor, (result: ops.Tensor) => ops.Tensor, ops.Tensor][]} */
    const cases = [
      ['matmul', () => ops.matmul(a, b, { stream }), (result) => result.slice(null, -1), column],
      [
        'conv2d',
        () => ops.conv2d(images, filter, { padding: 1, stream }),
        (result) => result.slice(-1, null, 1, 1),
        pixel,
      ],
    ];
    await column.toArrayAsync();
    await pixel.toArrayAsync();
    for (const [name, run, pick, expected] of cases) {
      let result = run();
      const cudajs = {
        run: queuing(stream, REPEATS, () => (result.dispose(), (result = run()))),
        check: () => assertNear(pick(result), expected, TOLERANCES[type]),
      };
      yield {
        name: `Operator: ${name}, ${type}`,
        samples: await race({ cudajs }, { operations: REPEATS, warmUps: WARM_UPS }),
        targets: [atLeast(0.95, 'PyTorch')],
      };
    }
  }
}

async function randomWeights() {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'cudajs-bench-'));
  try {
    const [script, file] = [
      path.join(__dirname, '../../examples/resnet/export.py'),
      `${folder}/weights`,
    ];
    return spawnSync('python3', [script, '--random', file]).status === 0
      ? await readSafetensors(file)
      : undefined;
  } finally {
    fs.rmSync(folder, { recursive: true });
  }
}

/** @returns {AsyncGenerator<Row>} */
async function* resnet() {
  const weights = await randomWeights();
  const [input, expected] = [weights?.get('sample.input'), weights?.get('sample.logits')];
  if (!weights || !input || !expected)
    return console.error('ResNet-18 is left out: its weights come from torchvision');
  const stream = new CUDAStream();
  // TF32 in the convolutions is PyTorch's default.
  const options = { tf32: true, stream };
  const classify = ops.fuse((/** @type {ops.Tensor} */ images) =>
    resnet18(weights, images, options),
  );
  let logits = classify(input);
  const cudajs = {
    before: () => logits.array.fill(0),
    run: queuing(stream, REPEATS, () => (logits.dispose(), (logits = classify(input)))),
    check: () => assertNear(logits, expected, TOLERANCES.tf32),
  };
  yield {
    name: 'ResNet-18, batch 1, fused',
    samples: await race({ cudajs }, { operations: REPEATS }),
    targets: [atLeast(2, 'PyTorch'), atLeast(1, "PyTorch's graph")],
  };
}

module.exports = { layers, resnet };
