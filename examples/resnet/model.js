'use strict';

const { scope } = require('cudajs');
const ops = require('cudajs/ops');

/**
 * ResNet-18, on weights that have torchvision's names.
 * @param {Map<string, ops.Tensor>} weights
 * @param {ops.Tensor} images [batch, 3, height, width]
 * @param {{ tf32?: boolean }} [precision] of the convolutions
 * @returns {ops.Tensor} [batch, classes]
 */
function resnet18(weights, images, precision = {}) {
  /** @param {string} name */
  function get(name) {
    const tensor = weights.get(name);
    if (!tensor) throw new Error(`The weights have no ${name}, so they are not ResNet-18's`);
    return tensor;
  }

  /** @type {(x: ops.Tensor, conv: string, norm: string, stride: number) => ops.Tensor} */
  function convolve(x, conv, norm, stride) {
    const filter = get(`${conv}.weight`);
    const [weight, bias, mean, variance] = ['weight', 'bias', 'running_mean', 'running_var'].map(
      (name) => get(`${norm}.${name}`),
    );
    const y = ops.conv2d(x, filter, { stride, padding: filter.shape[2] >> 1, ...precision });
    return ops.batchNorm(y, { weight, bias, mean, variance, out: y });
  }

  /** @type {(x: ops.Tensor, name: string, stride: number) => ops.Tensor} */
  function block(x, name, stride) {
    const inner = ops.relu(convolve(x, `${name}.conv1`, `${name}.bn1`, stride));
    const around =
      stride > 1 ? convolve(x, `${name}.downsample.0`, `${name}.downsample.1`, stride) : x;
    return ops.relu(ops.add(convolve(inner, `${name}.conv2`, `${name}.bn2`, 1), around));
  }

  return scope(() => {
    let x = ops.maxPool(ops.relu(convolve(images, 'conv1', 'bn1', 2)), {
      size: 3,
      stride: 2,
      padding: 1,
    });
    for (const layer of [1, 2, 3, 4]) {
      x = block(block(x, `layer${layer}.0`, layer > 1 ? 2 : 1), `layer${layer}.1`, 1);
    }
    return ops.linear(ops.globalAveragePool(x), get('fc.weight'), { bias: get('fc.bias') });
  });
}

module.exports = { resnet18 };
