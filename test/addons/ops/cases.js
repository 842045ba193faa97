'use strict';

// Every operator on some inputs: its call, its meaning in plain JavaScript, and its meaning in
// PyTorch, where the inputs are a, b, c and so on. Each takes the float type to try.

const ops = require('cudajs/ops');
const r = require('./reference');
const { sample } = require('./support');

const cases = {};

/** An input is a shape of floats, or an object that also has a type or a range. */
function define(name, inputs, run, reference, torch) {
  const inputsFor = (dtype) =>
    inputs.map((input, i) =>
      sample(input.dtype ?? dtype, input.shape ?? input, { ...input, seed: i + 1 }),
    );
  cases[name] = { inputsFor, run, reference, torch };
}

/** Adds the case of its gradient with respect to the first `count` inputs, too. */
function defineLayer(name, inputs, outShape, { run, reference, torch, backward, count = 1 }) {
  define(name, inputs, run, reference, torch);
  const letters = [...'abcdef'];
  define(
    `${name}, backward`,
    [...inputs, outShape],
    (...given) => backward(given.at(-1), ...given.slice(0, -1)),
    (...given) =>
      r
        .upTo(count)
        .map((n) => r.gradient((x) => reference(...given.with(n, x)), given.at(-1), given[n])),
    `torch.autograd.grad(${torch}, [${letters.slice(0, count)}], ${letters[inputs.length]})`,
  );
}

const POSITIVE = { shape: [3, 5], low: 0.25 };
const ints = (shape, low, high, dtype = 'int32') => ({ shape, low, high, dtype });
const largest = (values) => Math.max(...values);

for (const [name, fn, torch] of [
  ['add', (a, b) => a + b],
  ['subtract', (a, b) => a - b],
  ['multiply', (a, b) => a * b],
  ['divide', (a, b) => a / b],
  ['floorDivide', (a, b) => Math.floor(a / b), 'floor_divide'],
  ['remainder', (a, b) => a - b * Math.floor(a / b)],
  ['minimum', Math.min],
  ['maximum', Math.max],
]) {
  define(
    name,
    [
      [2, 1, 5],
      [3, 1],
    ],
    ops[name],
    (a, b) => r.map(fn, a, b),
    `torch.${torch ?? name}(a, b)`,
  );
}
for (const [name, fn, torch] of [
  ['equal', (a, b) => +(a === b), 'a == b'],
  ['notEqual', (a, b) => +(a !== b), 'a != b'],
  ['less', (a, b) => +(a < b), 'a < b'],
  ['lessEqual', (a, b) => +(a <= b), 'a <= b'],
  ['greater', (a, b) => +(a > b), 'a > b'],
  ['greaterEqual', (a, b) => +(a >= b), 'a >= b'],
  ['bitwiseAnd', (a, b) => a & b, 'a & b'],
  ['bitwiseOr', (a, b) => a | b, 'a | b'],
  ['bitwiseXor', (a, b) => a ^ b, 'a ^ b'],
  ['shiftLeft', (a, b) => a << b, 'a << b'],
  ['shiftRight', (a, b) => a >> b, 'a >> b'],
]) {
  define(name, [ints([37], -4, 5), ints([37], 0, 4)], ops[name], (a, b) => r.map(fn, a, b), torch);
}
for (const [name, fn, input = [3, 5]] of [
  ['negative', (x) => -x],
  ['abs', Math.abs],
  ['round', (x) => (Math.abs(x % 1) === 0.5 ? 2 * Math.round(x / 2) : Math.round(x))],
  ['sqrt', Math.sqrt, POSITIVE],
  ['exp', Math.exp],
  ['log', Math.log, POSITIVE],
  ['erf', r.erf],
]) {
  define(name, [input], ops[name], (a) => r.map(fn, a), `torch.${name}(a)`);
}
define('pow', [POSITIVE, [5]], ops.pow, (a, b) => r.map(Math.pow, a, b), 'a ** b');
define(
  'clip',
  [[3, 5]],
  (a) => ops.clip(a, -1, 0.5),
  (a) => r.map((x) => Math.min(Math.max(x, -1), 0.5), a),
  'a.clip(-1, 0.5)',
);
define(
  'where',
  [ints([3, 1], 0, 2, 'uint8'), [5]],
  (a, b) => ops.where(a, b, 7),
  (a, b) => r.map((test, x) => (test ? x : 7), a, b),
  'torch.where(a != 0, b, 7)',
);
define(
  'cast',
  [{ shape: [19], low: -100, high: 100 }],
  (a) => ops.cast(a, 'int16'),
  (a) => r.map(Math.trunc, a),
  'a.short()',
);

for (const [name, fn, axes, torch] of [
  ['sum', r.total, [0, 2]],
  ['mean', r.mean, [1]],
  ['min', (values) => Math.min(...values), [0, 1, 2], 'amin'],
  ['max', largest, [0], 'amax'],
  ['argmin', (values) => r.order(values)[0], 2],
  ['argmax', (values) => r.order(values, -1)[0], 1],
]) {
  define(
    name,
    [[3, 41, 19]],
    (a) => ops[name](a, { axis: axes }),
    (a) => r.reduce(fn, a, [axes].flat()),
    `a.${torch ?? name}(${JSON.stringify(axes)})`,
  );
}
const running = (values) => values.map((_, i) => r.total(values.slice(0, i + 1)));
define(
  'cumsum',
  [[3, 9, 2]],
  (a) => ops.cumsum(a, { axis: 1 }),
  (a) => r.along(running, a, 1),
  'a.cumsum(1)',
);
define(
  'sort',
  [[21, 3]],
  (a) => ops.sort(a, { axis: 0 }),
  (a) => r.along((line) => r.order(line).map((i) => line[i]), a, 0),
  'a.sort(0)[0]',
);
define(
  'argsort',
  [[3, 21]],
  (a) => ops.argsort(a, { descending: true }),
  (a) => r.along((line) => r.order(line, -1), a, 1),
  'a.argsort(dim=1, descending=True, stable=True)',
);
define(
  'topk',
  [[2, 9, 3]],
  (a) => ops.topk(a, 4, { axis: 1 }),
  (a) => [
    r.along((line) => r.order(line, -1).map((i) => line[i]), a, 1, 4),
    r.along((line) => r.order(line, -1), a, 1, 4),
  ],
  'a.topk(4, 1)',
);
define(
  'gather',
  [[3, 7], ints([3, 11], 0, 7, 'int64')],
  ops.gather,
  (a, b) => r.build(b.shape, ([i, j]) => r.get(a, [i, r.get(b, [i, j])])),
  'a.gather(1, b)',
);
define(
  'take',
  [[2, 7, 3], ints([4, 5], -7, 7, 'int64')],
  (a, b) => ops.take(a, b, { axis: 1 }),
  (a, b) => r.build([2, 4, 5, 3], ([n, i, j, c]) => r.get(a, [n, (r.get(b, [i, j]) + 7) % 7, c])),
  'a[:, b]',
);
define(
  'concat',
  [
    [3, 2],
    [3, 5],
  ],
  (a, b) => ops.concat([a, b], { axis: -1 }),
  (a, b) => r.build([3, 7], ([i, j]) => (j < 2 ? r.get(a, [i, j]) : r.get(b, [i, j - 2]))),
  'torch.cat([a, b], 1)',
);
define(
  'pad',
  [[3, 2]],
  (a) =>
    ops.pad(
      a,
      [
        [1, 0],
        [2, 3],
      ],
      { value: 9 },
    ),
  (a) => r.build([4, 7], ([i, j]) => (i >= 1 && j >= 2 && j < 4 ? r.get(a, [i - 1, j - 2]) : 9)),
  'F.pad(a, (2, 3, 1, 0), value=9)',
);

for (const [name, fn, takesResult] of [
  ['relu', (x) => Math.max(x, 0)],
  ['sigmoid', (x) => 1 / (1 + Math.exp(-x)), true],
  ['tanh', Math.tanh, true],
  ['gelu', (x) => (x * (1 + r.erf(x / Math.SQRT2))) / 2],
]) {
  defineLayer(name, [[3, 5]], [3, 5], {
    run: ops[name],
    reference: (a) => r.map(fn, a),
    torch: `F.${name}(a)`,
    backward: (grad, a) => ops[`${name}Backward`](grad, takesResult ? ops[name](a) : a),
  });
}
defineLayer('softmax', [[2, 19, 3]], [2, 19, 3], {
  run: (a) => ops.softmax(a, { axis: 1 }),
  reference: (a) => r.along(r.softmax, a, 1),
  torch: 'a.softmax(1)',
  backward: (grad, a) => ops.softmaxBackward(grad, ops.softmax(a, { axis: 1 }), { axis: 1 }),
});
defineLayer('crossEntropy', [[5, 19], ints([5], 0, 19, 'int64')], [], {
  run: ops.crossEntropy,
  reference(a, b) {
    const shares = r.along(r.softmax, a, 1);
    return r.build([], () =>
      r.mean(b.values.map((label, row) => -Math.log(r.get(shares, [row, label])))),
    );
  },
  torch: 'F.cross_entropy(a, b)',
  backward: (grad, a, b) => ops.crossEntropyBackward(grad.toArray()[0], a, b),
});
defineLayer(
  'layerNorm',
  [
    [3, 2, 9],
    [2, 9],
    [2, 9],
  ],
  [3, 2, 9],
  {
    run: (a, weight, bias) => ops.layerNorm(a, { weight, bias, rank: 2 }),
    reference: (a, b, c) => r.normalize(a, r.statistics(a, [1, 2]), b, c),
    torch: 'F.layer_norm(a, (2, 9), b, c)',
    backward: (grad, a, weight) => ops.layerNormBackward(grad, a, { weight, rank: 2 }),
    count: 3,
  },
);
for (const training of [true, false]) {
  const perChannel = (x) => ({ ...x, shape: [3, 1] });
  const given = (mean, variance) => (training ? { training } : { mean, variance });
  defineLayer(
    `batchNorm in ${training ? 'training' : 'inference'}`,
    [[4, 3, 5], [3], [3], [3], { shape: [3], low: 0.25 }],
    [4, 3, 5],
    {
      run: (a, weight, bias, ...fixed) => ops.batchNorm(a, { weight, bias, ...given(...fixed) }),
      reference: (a, b, c, d, e) =>
        r.normalize(
          a,
          training ? r.statistics(a, [0, 2]) : [d, e].map(perChannel),
          perChannel(b),
          perChannel(c),
        ),
      torch: `F.batch_norm(a, d.detach(), e.detach(), b, c, ${training ? 'True' : 'False'})`,
      backward: (grad, a, weight, bias, ...fixed) =>
        ops.batchNormBackward(grad, a, { weight, ...given(...fixed) }),
      count: 3,
    },
  );
}
for (const [name, fn, fill, short] of [
  ['max', largest, -Infinity, 'max'],
  ['average', r.mean, 0, 'avg'],
]) {
  for (const [shape, outShape, window] of [
    [[2, 1, 6, 5], [2, 1, 3, 4], { size: [3, 2], stride: [2, 1], padding: [1, 0] }],
    [[1, 2, 11], [1, 2, 3], { size: [2], stride: [4], padding: [0] }],
  ]) {
    const { size, stride, padding } = window;
    defineLayer(`${name}Pool over ${size.length}`, [{ shape, distinct: true }], outShape, {
      run: (a) => ops[`${name}Pool`](a, window),
      reference: (a) => r.pool(fn, fill, a, size, stride, padding),
      torch: `F.${short}_pool${size.length}d(a, [${size}], [${stride}], [${padding}])`,
      backward: (grad, a) => ops[`${name}PoolBackward`](grad, a, window),
    });
  }
  const whole = `global${name[0].toUpperCase()}${name.slice(1)}Pool`;
  defineLayer(whole, [{ shape: [2, 3, 2, 3], distinct: true }], [2, 3], {
    run: ops[whole],
    reference: (a) => r.reduce(fn, a, [2, 3]),
    torch: `F.adaptive_${short}_pool2d(a, 1)[..., 0, 0]`,
    backward: ops[`${whole}Backward`],
  });
}

/** An operator's tensors, whether it gives one or several. */
const resultsOf = (given) => (given.shape ? [given] : Object.values(given));

module.exports = { cases, resultsOf };
