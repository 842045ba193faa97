'use strict';

// ONNX models. models.py exports each, times it in PyTorch, and gives its output in float32, which ours
// is checked against in float32 and in float16. The times are for float16.

const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { setTimeout: sleep } = require('node:timers/promises');
const { scope } = require('cudajs');
const { loadModel } = require('cudajs/onnx');
const ops = require('cudajs/ops');
const { watchDelay } = require('../delay');
const { assertAgrees, preparePeers } = require('../jobs/compare');
const { pattern } = require('../jobs/inputs');
const { atLeast, race } = require('../measure');

/** @import { Model } from 'cudajs/onnx' */
/** @import { Peers } from '../jobs/compare' */
/** @import { PreparedGroup, Row } from '../measure' */
/** @typedef {(batch: number, type: 'float16' | 'float32') => Record<string, ops.Tensor>} Inputs */

/** These are as in models.py and compare.py. */
const [TOKENS, LAYERS, HEADS, HEAD_SIZE] = [128, 12, 12, 64];
const [REPEATS, WARM_UPS, ROUNDS] = [10, 20, 15];

/** @type {(batch: number, length: number) => ops.Tensor} */
const tokens = (batch, length) =>
  ops.cast(ops.multiply(ops.abs(pattern([batch, length], 1)), 2 ** 14), 'int64');

/** @param {Record<string, ops.Tensor>} tensors */
function disposeAll(tensors) {
  for (const tensor of Object.values(tensors)) tensor.dispose();
}

/** @type {(name: string, model: Model, inputs: Record<string, ops.Tensor>, expected: number[]) => Promise<void>} */
async function checkModel(name, model, inputs, expected) {
  const outputs = await model.run(inputs);
  scope(() => assertAgrees(name, outputs[model.outputs[0].name], expected));
  disposeAll(outputs);
}

/** @type {(name: string, model: Model, inputs: Record<string, ops.Tensor>) => Promise<Row[]>} */
async function delayOf(name, model, inputs) {
  const stop = watchDelay();
  // Its timer has to tick before the run, and after it.
  await sleep(3);
  disposeAll(await model.run(inputs));
  await sleep(3);
  return stop(name);
}

/** @type {(key: string, title: string, inputsFor: Inputs) => ReturnType<PreparedGroup>} */
async function prepareModel(key, title, inputsFor) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'cudajs-bench-'));
  process.once('exit', () => fs.rmSync(folder, { recursive: true }));
  const file = path.join(folder, 'model.onnx');
  return timeModel(await preparePeers('models.py', key, file), file, title, inputsFor);
}

/** @type {(ask: () => Promise<Peers>, file: string, title: string, inputsFor: Inputs) => AsyncGenerator<Row>} */
async function* timeModel(ask, file, title, inputsFor) {
  /** @type {Model[]} */
  const models = [];
  try {
    for (const [row, peer] of Object.entries(await ask())) {
      if (!peer) continue;
      const whole = (models[0] ??= await loadModel(file));
      const half = (models[1] ??= await loadModel(file, { type: 'float16' }));
      const [name, batch] = [`${title}, batch ${row}`, parseInt(row)];
      const wide = scope(() => inputsFor(batch, 'float32'));
      const inputs = scope(() => inputsFor(batch, 'float16'));
      if (!row.endsWith('at once'))
        yield* await delayOf(`${title}, batch ${batch}, first run`, half, inputs);
      await checkModel(`${name}, float32`, whole, wide, peer.expected);
      await checkModel(name, half, inputs, peer.expected);

      const once = async () => disposeAll(await half.run(inputs));
      const cudajs = {
        async run() {
          if (row.endsWith('at once')) await Promise.all(Array.from({ length: REPEATS }, once));
          else for (let i = 0; i < REPEATS; i++) await once();
        },
        check: () => checkModel(name, half, inputs, peer.expected),
      };
      const own = await race(
        { cudajs },
        { operations: REPEATS, warmUps: WARM_UPS, rounds: ROUNDS },
      );
      [wide, inputs].forEach(disposeAll);
      const targets = [atLeast(1, ...Object.keys(peer.samples))];
      yield { name, samples: { ...own, ...peer.samples }, targets };
    }
  } finally {
    for (const model of models) model.dispose();
  }
}

const onnxResnet = () =>
  prepareModel('resnet50', 'ResNet-50', (batch, type) => ({
    x: pattern([batch, 3, 224, 224], 1, type),
  }));

const onnxBert = () =>
  prepareModel('bert', `BERT-base, ${TOKENS} tokens`, (batch) => ({
    ids: tokens(batch, TOKENS),
    mask: ops.cast(ops.greater(pattern([batch, TOKENS], 2), -0.75), 'int64'),
  }));

const onnxGpt2 = () =>
  prepareModel('gpt2', `GPT-2 step after ${TOKENS} tokens`, (batch, type) => {
    const past = Array.from({ length: 2 * LAYERS }, (_, i) => [
      `past${i}`,
      pattern([batch, HEADS, TOKENS, HEAD_SIZE], 2 + i, type),
    ]);
    return { ids: tokens(batch, 1), ...Object.fromEntries(past) };
  });

module.exports = { onnxBert, onnxGpt2, onnxResnet };
