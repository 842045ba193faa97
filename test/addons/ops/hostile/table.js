'use strict';

// Every operator, with a small call and its meaning in float64. An input made by `hostile` takes each
// kind of hostile value, and any other takes ordinary ones.

const ops = require('cudajs/ops');
const r = require('../reference');
const products = require('../reference-products');

const SHAPE = [3, 5];
const hostile = (shape = SHAPE) => ({ shape, isHostile: true });
const plain = (shape = SHAPE) => ({ shape });
const whole = (shape, low, high, dtype = 'int32') => ({ shape, low, high, dtype });

const table = {};
/** More calls of some operators, with options that take them another way. */
const further = {};

/** `call` gets the tensors and the options of the variant. By default it passes them on. */
function define(group, name, inputs, reference, call = (...args) => ops[name](...args)) {
  (table[group] ??= []).push({ name, inputs, reference, call });
}

function defineFurther(group, name, inputs, reference, call) {
  (further[group] ??= []).push({ name, inputs, reference, call });
}

/** Passes some options of its own too. */
const withOptions =
  (name, own) =>
  (...args) =>
    ops[name](...args.slice(0, -1), { ...own, ...args.at(-1) });
const each =
  (fn) =>
  (...inputs) =>
    r.map(fn, ...inputs);
const largest = (values) => Math.max(...values);

const modulo = (a, b) => (a % b !== 0 && a % b < 0 !== b < 0 ? (a % b) + b : a % b);
for (const [name, fn] of Object.entries({
  add: (a, b) => a + b,
  subtract: (a, b) => a - b,
  multiply: (a, b) => a * b,
  divide: (a, b) => a / b,
  floorDivide: (a, b) => Math.round((a - modulo(a, b)) / b),
  remainder: modulo,
  pow: Math.pow,
  minimum: Math.min,
  maximum: Math.max,
  equal: (a, b) => +(a === b),
  notEqual: (a, b) => +(a !== b),
  less: (a, b) => +(a < b),
  lessEqual: (a, b) => +(a <= b),
  greater: (a, b) => +(a > b),
  greaterEqual: (a, b) => +(a >= b),
})) {
  define('arithmetic', name, [hostile(), hostile()], each(fn));
}
for (const [name, fn] of Object.entries({
  bitwiseAnd: (a, b) => a & b,
  bitwiseOr: (a, b) => a | b,
  bitwiseXor: (a, b) => a ^ b,
  shiftLeft: (a, b) => (b >= 0 && b < 32 ? a << b : 0),
  shiftRight: (a, b) => a >> (b >= 0 && b < 32 ? b : 31),
})) {
  define('arithmetic', name, [whole(SHAPE, -(2 ** 31), 2 ** 31), whole(SHAPE, -9, 50)], each(fn));
}
define(
  'arithmetic',
  'clip',
  [hostile(), plain(), hostile()],
  each((x, low, high) => Math.min(Math.max(x, low), high)),
);
define(
  'arithmetic',
  'where',
  [whole(SHAPE, 0, 2, 'uint8'), hostile(), plain()],
  each((test, a, b) => (test ? a : b)),
);

const below = (x) => (1 + r.erf(x / Math.SQRT2)) / 2;
for (const [name, fn] of Object.entries({
  copy: (x) => x,
  negative: (x) => -x,
  abs: Math.abs,
  round: (x) => (Math.abs(x % 1) === 0.5 ? 2 * Math.round(x / 2) : Math.round(x)),
  sqrt: Math.sqrt,
  exp: Math.exp,
  log: Math.log,
  erf: r.erf,
  relu: (x) => Math.max(x, 0),
  sigmoid: (x) => 1 / (1 + Math.exp(-x)),
  tanh: Math.tanh,
  gelu: (x) => x * below(x),
})) {
  define('functions', name, [hostile()], each(fn));
}
define(
  'functions',
  'cast',
  [hostile()],
  each((x) => x | 0),
  (x, options) => ops.cast(x, 'int32', options),
);
for (const [name, fn] of Object.entries({
  reluBackward: (grad, x) => (x <= 0 ? 0 : grad),
  sigmoidBackward: (grad, y) => grad * y * (1 - y),
  tanhBackward: (grad, y) => grad * (1 - y * y),
  geluBackward: (grad, x) =>
    grad * (below(x) + (x * Math.exp((x * x) / -2)) / Math.sqrt(2 * Math.PI)),
})) {
  define('functions', name, [plain(), hostile()], each(fn));
}

const BY_TANH = { approximate: 'tanh' };
function geluTanhSlope(x) {
  const scale = Math.sqrt(2 / Math.PI);
  const level = Math.tanh(scale * (x + 0.044715 * x ** 3));
  return (1 + level + x * (1 - level ** 2) * scale * (1 + 3 * 0.044715 * x ** 2)) / 2;
}
defineFurther(
  'layers',
  'gelu by tanh',
  [hostile()],
  each(r.geluTanh),
  withOptions('gelu', BY_TANH),
);
defineFurther(
  'layers',
  'geluBackward by tanh',
  [plain(), hostile()],
  each((grad, x) => grad * geluTanhSlope(x)),
  withOptions('geluBackward', BY_TANH),
);

const firstOf = (sign) => (values) =>
  values.includes(NaN) ? values.findIndex(Number.isNaN) : r.order(values, sign)[0];
for (const [name, fn] of Object.entries({
  sum: r.total,
  mean: r.mean,
  min: (values) => Math.min(...values),
  max: largest,
  argmin: firstOf(1),
  argmax: firstOf(-1),
})) {
  define('rows', name, [hostile()], (x) => r.reduce(fn, x, [1]), withOptions(name, { axis: 1 }));
}
const sorted = (sign) => (line) => r.order(line, sign).map((i) => line[i]);
const running = (line) => line.map((_, i) => r.total(line.slice(0, i + 1)));
define(
  'rows',
  'cumsum',
  [hostile()],
  (x) => r.along(running, x, 1),
  withOptions('cumsum', { axis: 1 }),
);
define('rows', 'sort', [hostile()], (x) => r.along(sorted(1), x, 1));
define('rows', 'argsort', [hostile()], (x) => r.along(r.order, x, 1));
define(
  'rows',
  'topk',
  [hostile()],
  (x) => [r.along(sorted(-1), x, 1, 2), r.along((line) => r.order(line, -1), x, 1, 2)],
  (x, options) => ops.topk(x, 2, options),
);
define('rows', 'gather', [hostile(), whole(SHAPE, 0, 5)], (x, at) =>
  r.build(SHAPE, ([i, j]) => r.get(x, [i, r.get(at, [i, j])])),
);
define('rows', 'take', [hostile(), whole([3], 0, 3)], (x, at) =>
  r.build(SHAPE, ([i, j]) => r.get(x, [at.values[i], j])),
);
define(
  'rows',
  'concat',
  [plain(), hostile()],
  (a, b) => ({ shape: [6, 5], values: [...a.values, ...b.values] }),
  (a, b, options) => ops.concat([a, b], options),
);
define(
  'rows',
  'pad',
  [hostile([7])],
  (x) => ({ shape: [10], values: [0, 0, ...x.values, 0] }),
  (x, options) => ops.pad(x, [[2, 1]], options),
);

const times = each((a, b) => a * b);
const shares = (x) => r.along(r.softmax, x, 1);
const LABELS = whole([3], 0, 5);
define('layers', 'softmax', [hostile()], shares);
define('layers', 'softmaxBackward', [plain(), hostile()], (grad, y) =>
  r.map((g, own, dot) => own * (g - dot), grad, y, r.reduce(r.total, times(grad, y), [1], true)),
);
define('layers', 'crossEntropy', [hostile(), LABELS], (x, labels) => {
  const logShares = (line) =>
    line.map((score) => score - largest(line) + Math.log(largest(r.softmax(line))));
  return r.build([], () =>
    r.mean(labels.values.map((label, row) => -r.get(r.along(logShares, x, 1), [row, label]))),
  );
});
define(
  'layers',
  'crossEntropyBackward',
  [hostile(), LABELS],
  (x, labels) =>
    r.build(SHAPE, ([i, j]) => (r.get(shares(x), [i, j]) - (labels.values[i] === j)) / 3),
  (...args) => ops.crossEntropyBackward(1, ...args),
);
const [SOME_LABELS, IGNORED] = [whole([3], 0, 3), 0];
const WEIGHTS = { shape: [5], low: 1 };
defineFurther(
  'layers',
  'crossEntropy with options',
  [hostile(), SOME_LABELS, WEIGHTS],
  (x, labels, weight) => r.crossEntropy(x, labels, { weight, ignoreIndex: IGNORED }),
  (x, labels, weight, options) =>
    ops.crossEntropy(x, labels, { weight, ignoreIndex: IGNORED, ...options }),
);
defineFurther(
  'layers',
  'crossEntropyBackward with options',
  [plain([3]), hostile(), SOME_LABELS, WEIGHTS],
  (grad, x, { values: labels }, weight) =>
    r.build(SHAPE, ([i, j]) =>
      labels[i] === IGNORED
        ? 0
        : (r.get(shares(x), [i, j]) - (labels[i] === j)) *
          grad.values[i] *
          weight.values[labels[i]],
    ),
  (grad, x, labels, weight, options) =>
    ops.crossEntropyBackward(grad, x, labels, {
      weight,
      ignoreIndex: IGNORED,
      reduction: 'none',
      ...options,
    }),
);
define(
  'layers',
  'attention',
  [plain([2, 3, 4]), plain([2, 5, 4]), hostile([2, 5, 4])],
  r.attention,
);

/** Over the rows or the columns of x, whose weight varies along its columns. */
function normalizeBackward(axis, grad, x, weight) {
  const statistics = r.statistics(x, [axis]);
  const [normalized, scaled] = [r.normalize(x, statistics, 1, 0), times(grad, weight)];
  const [level, slope] = [scaled, times(scaled, normalized)].map((terms) =>
    r.reduce(r.mean, terms, [axis], true),
  );
  return [
    r.map(
      (s, n, v, l, m) => (s - l - n * m) / Math.sqrt(v + 1e-5),
      scaled,
      normalized,
      statistics[1],
      level,
      slope,
    ),
    r.reduce(r.total, times(grad, normalized), [0]),
    r.reduce(r.total, grad, [0]),
  ];
}
for (const [name, axis, own] of [
  ['layerNorm', 1, {}],
  ['batchNorm', 0, { training: true }],
]) {
  define(
    'layers',
    name,
    [hostile(), plain([5]), plain([5])],
    (x, weight, bias) => r.normalize(x, r.statistics(x, [axis]), weight, bias),
    (x, weight, bias, options) => ops[name](x, { ...own, weight, bias, ...options }),
  );
  define(
    'layers',
    `${name}Backward`,
    [plain(), hostile(), plain([5])],
    (...inputs) => normalizeBackward(axis, ...inputs),
    (grad, x, weight, options) => ops[`${name}Backward`](grad, x, { ...own, weight, ...options }),
  );
}
define(
  'layers',
  'rmsNorm',
  [hostile(), plain([5])],
  (x, weight) => r.normalize(x, [0, r.reduce(r.mean, times(x, x), [1], true)], weight, 0),
  (x, weight, options) => ops.rmsNorm(x, { weight, ...options }),
);

const PLANES = [2, 2, 4];
for (const [kind, fn] of [
  ['Max', largest],
  ['Average', r.mean],
]) {
  for (const [name, size, own, shape] of [
    [`${kind.toLowerCase()}Pool`, 2, { size: 2 }, [2, 2, 2]],
    [`global${kind}Pool`, 4, {}, [2, 2]],
  ]) {
    const windowOf = (x, flat) => x.values.slice(flat - (flat % size)).slice(0, size);
    const share = (x, flat) =>
      kind === 'Max' ? +(firstOf(-1)(windowOf(x, flat)) === flat % size) : 1 / size;
    define(
      'pools',
      name,
      [hostile(PLANES)],
      (x) => ({ ...r.pool(fn, 0, x, [size], [size], [0]), shape }),
      withOptions(name, own),
    );
    define(
      'pools',
      `${name}Backward`,
      [plain(shape), hostile(PLANES)],
      (grad, x) => ({
        ...x,
        values: x.values.map((_, flat) => share(x, flat) * grad.values[Math.floor(flat / size)]),
      }),
      withOptions(`${name}Backward`, own),
    );
  }
}

// These windows do not overlap. The first row of each has only padding, and the last window is short.
const VOLUME = [2, 1, 2, 1, 3];
const DEEP = { size: [2, 2, 2], stride: [2, 2, 2], padding: [0, [1, 0], 0], ceilMode: true };
for (const [name, fn, own] of [
  ['maxPool', largest, DEEP],
  ['averagePool', r.mean, { ...DEEP, countIncludePad: false }],
]) {
  const poolBy = (reduce, x) =>
    r.pool(reduce, undefined, x, DEEP.size, DEEP.stride, DEEP.padding, true);
  defineFurther(
    'pools',
    `${name} with options`,
    [hostile(VOLUME)],
    (x) => poolBy(fn, x),
    withOptions(name, own),
  );
  defineFurther(
    'pools',
    `${name}Backward with options`,
    [plain([2, 1, 1, 1, 2]), hostile(VOLUME)],
    (grad, x) => {
      const values = [];
      poolBy((places) => places, { ...x, values: r.upTo(x.values.length) }).values.forEach(
        (places, k) => {
          const winner = firstOf(-1)(places.map((place) => x.values[place]));
          const share = (i) => (name === 'maxPool' ? +(i === winner) : 1 / places.length);
          places.forEach((place, i) => (values[place] = share(i) * grad.values[k]));
        },
      );
      return { ...x, values };
    },
    withOptions(`${name}Backward`, own),
  );
}

const ofMatrices = products.matmul(SHAPE);
define('products', 'matmul', [hostile(), plain([5, 5])], ofMatrices.forward);
define('products', 'matmulBackward', [plain(), hostile(), plain([5, 5])], ofMatrices.backward);
// With one tap and one pixel, a convolution is a linear layer, and a transposed one is a product.
for (const [name, ones, { forward, backward } = products.linear(SHAPE)] of [
  ['linear', []],
  ['conv1d', [1]],
  ['conv2d', [1, 1]],
  ['conv3d', [1, 1, 1]],
  ['convTranspose1d', [1], ofMatrices],
  ['convTranspose2d', [1, 1], ofMatrices],
  ['convTranspose3d', [1, 1, 1], ofMatrices],
]) {
  const [flat, deep] = [
    (x) => ({ ...x, shape: x.shape.slice(0, 2) }),
    (x) => ({ ...x, shape: [...x.shape, ...ones] }),
  ];
  const [x, weight] = [hostile([...SHAPE, ...ones]), plain([5, 5, ...ones])];
  define(
    'products',
    name,
    [x, weight, plain([5])],
    (a, b, bias) => deep(r.map((y, z) => y + z, forward(flat(a), flat(b)), bias)),
    (a, b, bias, options) => ops[name](a, b, { bias, ...options }),
  );
  define('products', `${name}Backward`, [plain(x.shape), x, weight], (...inputs) => [
    ...backward(...inputs.map(flat)).map(deep),
    r.reduce(r.total, flat(inputs[0]), [0]),
  ]);
}

module.exports = { further, table };
