'use strict';

// Trains a small convolutional network until it tells generated shapes apart: node examples/train-shapes
// With --small it has smaller pictures, fewer channels and a lower goal, which suit the emulator.

const { scope } = require('cudajs');
const ops = require('cudajs/ops');
const { NAMES, makeShapes } = require('./shapes');

/** @typedef {{ value: ops.Tensor, mean: ops.Tensor, square: ops.Tensor }} Parameter with Adam's two averages */
/** @typedef {{ weight: Parameter, bias: Parameter }} Layer */

const FULL = { side: 32, width: 16, batch: 64, rate: 0.003, testSize: 2000, goal: 0.98 };
const SMALL = { side: 16, width: 4, batch: 8, rate: 0.02, testSize: 100, goal: 0.6 };
const SETTINGS = process.argv.includes('--small') ? SMALL : FULL;
const [TEST_EVERY, MAX_STEPS] = [50, 3000];
const [MEAN_DECAY, SQUARE_DECAY] = [0.9, 0.999];
const [SAME, HALVE] = [{ padding: 1 }, { size: 2 }];

/** @type {(shape: number[], seed: number, deviation: number) => Parameter} */
function makeParameter(shape, seed, deviation) {
  const value = ops.normal(shape, { seed, deviation });
  return { value, mean: ops.multiply(value, 0), square: ops.multiply(value, 0) };
}

/** @type {(shape: number[], index: number) => Layer} */
function makeLayer(shape, index) {
  const inputs = shape.slice(1).reduce((a, b) => a * b);
  return {
    weight: makeParameter(shape, 2 ** 40 + index, Math.sqrt(2 / inputs)),
    bias: makeParameter([shape[0]], 0, 0),
  };
}

/** @type {(parameter: Parameter, grad: ops.Tensor, step: number) => void} */
function adam({ value, mean, square }, grad, step) {
  /** @type {(average: ops.Tensor, next: ops.Tensor, decay: number) => ops.Tensor} */
  const blend = (average, next, decay) =>
    ops.add(ops.multiply(average, decay), ops.multiply(next, 1 - decay), { out: average });
  blend(mean, grad, MEAN_DECAY);
  blend(square, ops.multiply(grad, grad), SQUARE_DECAY);
  const rate = (SETTINGS.rate * Math.sqrt(1 - SQUARE_DECAY ** step)) / (1 - MEAN_DECAY ** step);
  ops.subtract(value, ops.divide(ops.multiply(mean, rate), ops.add(ops.sqrt(square), 1e-8)), {
    out: value,
  });
}

/**
 * @param {Layer[]} layers
 * @param {ops.Tensor} pictures
 * @returns {{ logits: ops.Tensor, learn: (grad: ops.Tensor, step: number) => void }}
 */
function forward(layers, pictures) {
  /** @type {((grad: ops.Tensor, step: number) => ops.Tensor)[]} */
  const backwards = [];
  /** @type {(layer: Layer, gradients: Record<ops.LayerInput, ops.Tensor>, step: number) => ops.Tensor} */
  const update = (layer, { x, weight, bias }, step) => {
    adam(layer.weight, weight, step);
    adam(layer.bias, bias, step);
    return x;
  };
  let features = pictures;
  for (const layer of layers.slice(0, -1)) {
    const [x, weight] = [features, layer.weight.value];
    const convolved = ops.conv2d(x, weight, { ...SAME, bias: layer.bias.value });
    const active = ops.relu(convolved);
    features = ops.maxPool(active, HALVE);
    backwards.unshift((grad, step) => {
      const inner = ops.reluBackward(ops.maxPoolBackward(grad, active, HALVE), convolved);
      return update(layer, ops.conv2dBackward(inner, x, weight, SAME), step);
    });
  }
  const [last, pooled] = [layers[layers.length - 1], ops.globalAveragePool(features)];
  backwards.unshift((grad, step) =>
    ops.globalAveragePoolBackward(
      update(last, ops.linearBackward(grad, pooled, last.weight.value), step),
      features,
    ),
  );
  return {
    logits: ops.linear(pooled, last.weight.value, { bias: last.bias.value }),
    learn: (grad, step) => void backwards.reduce((outer, backward) => backward(outer, step), grad),
  };
}

/** @type {(layers: Layer[], test: ReturnType<typeof makeShapes>) => number[]} the loss, and the share that is right */
function evaluate(layers, { pictures, labels }) {
  const { logits } = forward(layers, pictures);
  const right = ops.equal(ops.argmax(logits, { axis: 1 }), ops.cast(labels, 'int64'));
  return [ops.crossEntropy(logits, labels), ops.mean(right)].map(({ array }) => Number(array[0]));
}

function main() {
  const { side, width, batch, testSize, goal } = SETTINGS;
  const layers = [
    [width, 1, 3, 3],
    [2 * width, width, 3, 3],
    [4 * width, 2 * width, 3, 3],
    [NAMES.length, 4 * width],
  ].map(makeLayer);
  const test = makeShapes(testSize, side, 0);
  for (let step = 1; step <= MAX_STEPS; step++) {
    scope(() => {
      const { pictures, labels } = makeShapes(batch, side, step);
      const { logits, learn } = forward(layers, pictures);
      learn(ops.crossEntropyBackward(1, logits, labels), step);
    });
    if (step % TEST_EVERY !== 0) continue;
    const [loss, share] = scope(() => evaluate(layers, test));
    console.log(
      `Step ${step}: loss ${loss.toFixed(3)}, and ${(100 * share).toFixed(1)}% of unseen shapes right`,
    );
    if (share >= goal) return;
  }
  throw new Error(`It did not reach ${100 * goal}% in ${MAX_STEPS} steps`);
}

try {
  main();
} catch (error) {
  console.error(Object(error).message);
  process.exitCode = 1;
}
