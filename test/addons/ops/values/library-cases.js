'use strict';

// The operators that cuBLASLt and cuDNN run, in the form of cases.js. Only PyTorch judges them.

const ops = require('cudajs/ops');
const { sample } = require('../support');

const cases = {};

/** The gradients are those of every input. */
function defineLayer(name, shapes, outShape, torch, run, backward) {
  const inputsFor = (all) => (dtype) =>
    all.map((shape, i) => sample(dtype, shape, { seed: i + 1 }));
  cases[name] = { inputsFor: inputsFor(shapes), run, torch };
  if (!backward) return;
  const letters = [...'abcd'];
  cases[`${name}, backward`] = {
    inputsFor: inputsFor([...shapes, outShape]),
    run: (...given) => backward(given.at(-1), ...given.slice(0, -1)),
    torch: `torch.autograd.grad(${torch}, [${letters.slice(0, shapes.length)}], ${letters[shapes.length]})`,
  };
}

// prettier-ignore
for (const [a, b, out] of [
  [[5, 7], [7, 3], [5, 3]],
  [[64, 128], [128, 32], [64, 32]],
  [[1, 9], [9, 1], [1, 1]],
  [[6, 1], [1, 5], [6, 5]],
  [[7], [7], []],
  [[7], [2, 7, 3], [2, 3]],
  [[2, 5, 7], [7], [2, 5]],
  [[3, 5, 7], [3, 7, 2], [3, 5, 2]],
  [[2, 3, 5, 7], [7, 3], [2, 3, 5, 3]],
  [[5, 7], [3, 7, 2], [3, 5, 2]],
  [[2, 1, 5, 7], [3, 7, 4], [2, 3, 5, 4]],
  [[3, 0], [0, 4], [3, 4]],
  [[0, 2, 3], [1, 3, 4], [0, 2, 4]],
]) {
  defineLayer(`matmul of [${a}] and [${b}]`, [a, b], out, 'a @ b', ops.matmul, ops.matmulBackward);
}

// prettier-ignore
for (const [x, outputs] of [[[5, 7], 3], [[2, 16, 64], 32], [[9], 1], [[4, 0], 3]]) {
  const [shapes, out] = [[x, [outputs, x.at(-1)], [outputs]], x.with(-1, outputs)];
  const linear = (activation) => (a, b, bias) => ops.linear(a, b, { bias, activation });
  defineLayer(`linear of [${x}]`, shapes, out, 'F.linear(a, b, c)', linear(), (grad, a, b) => ops.linearBackward(grad, a, b));
  for (const name of ['relu', 'gelu']) {
    defineLayer(`linear of [${x}], then ${name}`, shapes, out, `F.${name}(F.linear(a, b, c))`, linear(name));
    defineLayer(`linear of [${x}] with no bias, then ${name}`, shapes.slice(0, 2), out, `F.${name}(F.linear(a, b))`, linear(name));
  }
}

// prettier-ignore
for (const [x, weight, out, options] of [
  [[2, 3, 11], [5, 3, 4], [2, 5, 8], {}],
  [[1, 4, 13], [6, 2, 3], [1, 6, 7], { stride: 2, padding: 2, dilation: 2, groups: 2 }],
  [[2, 3, 9, 7], [5, 3, 3, 2], [2, 5, 7, 6], {}],
  [[2, 16, 8, 8], [32, 16, 3, 3], [2, 32, 8, 8], { padding: 1 }],
  [[3, 4, 10, 9], [6, 2, 3, 2], [3, 6, 5, 7], { stride: [2, 1], padding: [1, 0], dilation: [1, 2], groups: 2 }],
  [[2, 5, 7, 7], [10, 1, 3, 3], [2, 10, 4, 4], { stride: 2, padding: 1, groups: 5 }],
  [[1, 1, 5, 4], [1, 1, 1, 1], [1, 1, 4, 4], { stride: 3, padding: 3 }],
  [[0, 2, 4, 4], [3, 2, 3, 3], [0, 3, 2, 2], {}],
]) {
  const name = `conv${x.length - 2}d`;
  const given = JSON.stringify(options);
  defineLayer(`${name} of [${x}] with ${given}`, [x, weight, [weight[0]]], out, `F.${name}(a, b, c, **${given})`,
    (a, b, bias) => ops[name](a, b, { ...options, bias }),
    (grad, a, b) => ops[`${name}Backward`](grad, a, b, options));

  const [toLast, toSecond] = x.length === 3 ? [[0, 2, 1], [0, 2, 1]] : [[0, 2, 3, 1], [0, 3, 1, 2]];
  const [last, second] = [(a) => ops.copy(a.transpose(toLast)), (a) => a.transpose(toSecond)];
  const lastOptions = { ...options, channelsLast: true };
  defineLayer(`${name} of [${x}] with ${given}, channels last`, [x, weight, [weight[0]]], out, `F.${name}(a, b, c, **${given})`,
    (a, b, bias) => second(ops[name](last(a), last(b), { ...lastOptions, bias })),
    (grad, a, b) => {
      const gradients = ops[`${name}Backward`](last(grad), last(a), last(b), lastOptions);
      return { ...gradients, x: second(gradients.x), weight: second(gradients.weight) };
    });
  for (const activation of ['relu', 'gelu']) {
    defineLayer(`${name} of a transposed [${x}] with ${given}, then ${activation}`, [x, weight, [weight[0]]], out, `F.${activation}(F.${name}(a, b, c, **${given}))`,
      (a, b, bias) => ops[name](second(last(a)), b, { ...options, bias, activation }));
    defineLayer(`${name} of [${x}] with ${given}, channels last, then ${activation}`, [x, weight, [weight[0]]], out, `F.${activation}(F.${name}(a, b, c, **${given}))`,
      (a, b, bias) => second(ops[name](last(a), last(b), { ...lastOptions, bias, activation })));
  }
}

module.exports = { cases };
