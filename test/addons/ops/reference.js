'use strict';

// The operators in plain JavaScript, on { shape, values }, written for clarity alone.

const sizeOf = (shape) => shape.reduce((a, b) => a * b, 1);
const upTo = (length) => [...Array(length).keys()];
const total = (values) => values.reduce((a, b) => a + b, 0);

function indexAt(shape, flat) {
  return shape.map((size, axis) => Math.floor(flat / sizeOf(shape.slice(axis + 1))) % size);
}

const build = (shape, fn) => ({
  shape,
  values: upTo(sizeOf(shape)).map((flat) => fn(indexAt(shape, flat))),
});

/** It broadcasts, and takes a scalar. */
function get(x, index) {
  if (typeof x !== 'object') return x;
  const own = index.slice(index.length - x.shape.length);
  return x.values[
    x.shape.reduce((flat, size, axis) => flat * size + (size === 1 ? 0 : own[axis]), 0)
  ];
}

function map(fn, ...inputs) {
  const shapes = inputs.map((x) => x.shape ?? []);
  const rank = Math.max(...shapes.map(({ length }) => length));
  const shape = upTo(rank).map(
    (axis) => shapes.map((each) => each.at(axis - rank) ?? 1).find((size) => size !== 1) ?? 1,
  );
  return build(shape, (index) => fn(...inputs.map((x) => get(x, index))));
}

function reduce(fn, x, axes, keepDims = false) {
  const inner = x.shape.map((size, axis) => (axes.includes(axis) ? size : 1));
  const kept = build(
    x.shape.map((size, axis) => (axes.includes(axis) ? 1 : size)),
    (base) =>
      fn(
        build(inner, (index) =>
          get(
            x,
            index.map((at, axis) => at + base[axis]),
          ),
        ).values,
      ),
  );
  return keepDims ? kept : { ...kept, shape: x.shape.filter((_, axis) => !axes.includes(axis)) };
}

/** Replaces each line along an axis. */
function along(fn, x, axis, length = x.shape[axis]) {
  const lines = reduce(fn, x, [axis], true);
  return build(x.shape.with(axis, length), (index) => get(lines, index)[index[axis]]);
}

const mean = (values) => total(values) / values.length;

/** The positions in ascending order, with NaN last, or in descending order. Ties keep theirs. */
function order(values, sign = 1) {
  const compare = (a, b) => (a !== a) - (b !== b) || (a > b) - (a < b);
  return upTo(values.length).sort((i, j) => sign * compare(values[i], values[j]));
}

function erf(x) {
  if (Math.abs(x) > 6) return Math.sign(x);
  let sum = 0;
  for (let n = 0, term = x; n < 200; n++, term *= (2 * x * x) / (2 * n + 1)) sum += term;
  return (2 / Math.sqrt(Math.PI)) * Math.exp(-x * x) * sum;
}

const gelu = (x) => (x * (1 + erf(x / Math.SQRT2))) / 2;
const geluTanh = (x) => (x * (1 + Math.tanh(Math.sqrt(2 / Math.PI) * (x + 0.044715 * x ** 3)))) / 2;

function softmax(values) {
  const top = values.reduce((a, b) => Math.max(a, b), -Infinity);
  const sum = total(values.map((value) => Math.exp(value - top)));
  return values.map((value) => Math.exp(value - top) / sum);
}

function crossEntropy(logits, labels, { weight, ignoreIndex, reduction = 'mean' } = {}) {
  const classes = logits.shape.at(-1);
  const weights = labels.values.map((label) =>
    label === ignoreIndex ? 0 : (weight?.values[label] ?? 1),
  );
  const losses = labels.values.map((label, i) => {
    const line = logits.values.slice(i * classes, (i + 1) * classes);
    const loss = Math.max(...line) - line[label] - Math.log(Math.max(...softmax(line)));
    return label === ignoreIndex ? 0 : loss * weights[i];
  });
  if (reduction === 'none') return { shape: labels.shape, values: losses };
  return build([], () => total(losses) / (reduction === 'mean' ? total(weights) : 1));
}

/** `mask` is added to the scores. */
function attention(q, k, v, { mask = 0, causal = false, scale = q.shape.at(-1) ** -0.5 } = {}) {
  const [[queries, size], [keys, valueSize]] = [q.shape.slice(-2), v.shape.slice(-2)];
  const group = (q.shape.at(-3) ?? 1) / (k.shape.at(-3) ?? 1);
  const shared = (at) =>
    at.map((index, axis) => (axis === at.length - 1 ? Math.floor(index / group) : index));
  const scores = build([...q.shape.slice(0, -1), keys], (at) => {
    const [head, [query, key]] = [at.slice(0, -2), at.slice(-2)];
    if ((causal && key > query + keys - queries) || get(mask, at) === -Infinity) return -Infinity;
    const terms = upTo(size).map(
      (i) => get(q, [...head, query, i]) * get(k, [...shared(head), key, i]),
    );
    return total(terms) * scale + get(mask, at);
  });
  const weigh = (line) =>
    line.every((score) => score === -Infinity) ? line.fill(0) : softmax(line);
  const weights = along(weigh, scores, scores.shape.length - 1);
  return build(q.shape.with(-1, valueSize), (at) =>
    total(
      upTo(keys).map(
        (key) =>
          get(weights, at.with(-1, key)) * get(v, [...shared(at.slice(0, -2)), key, at.at(-1)]),
      ),
    ),
  );
}

function statistics(x, axes) {
  const centre = reduce(mean, x, axes, true);
  return [
    centre,
    reduce(
      mean,
      map((a, b) => (a - b) ** 2, x, centre),
      axes,
      true,
    ),
  ];
}

const normalize = (x, [centre, variance], weight, bias) =>
  map(
    (a, m, v, w, b) => ((a - m) / Math.sqrt(v + 1e-5)) * w + b,
    x,
    centre,
    variance,
    weight,
    bias,
  );

/** An axis's padding may be [before, after]. With no `fill`, the padding is left out of each window. */
function pool(fn, fill, x, size, stride, padding, ceilMode = false) {
  const pairs = padding.map((own) => (Array.isArray(own) ? own : [own, own]));
  const sides = pairs.map(([before, after], i) => {
    const round = ceilMode ? Math.ceil : Math.floor;
    const last = round((before + x.shape[2 + i] + after - size[i]) / stride[i]);
    return last * stride[i] < before + x.shape[2 + i] ? last + 1 : last;
  });
  return build([...x.shape.slice(0, 2), ...sides], ([n, c, ...corner]) =>
    fn(
      build(size, (inside) => {
        const at = inside.map((offset, i) => corner[i] * stride[i] - pairs[i][0] + offset);
        if (at.some((place, i) => place >= x.shape[2 + i] + pairs[i][1])) return undefined;
        return at.every((place, i) => place >= 0 && place < x.shape[2 + i])
          ? get(x, [n, c, ...at])
          : fill;
      }).values.filter((value) => value !== undefined),
    ),
  );
}

/** The gradient of the sum of `grad` × `fn`, by central differences. */
function gradient(fn, grad, x) {
  const step = 1e-6;
  const moved = (flat, by) =>
    total(
      map((a, b) => a * b, grad, fn({ ...x, values: x.values.with(flat, x.values[flat] + by) }))
        .values,
    );
  return {
    ...x,
    values: x.values.map((_, flat) => (moved(flat, step) - moved(flat, -step)) / (2 * step)),
  };
}

module.exports = {
  along,
  attention,
  build,
  crossEntropy,
  erf,
  gelu,
  geluTanh,
  get,
  gradient,
  map,
  mean,
  normalize,
  order,
  pool,
  reduce,
  sizeOf,
  softmax,
  statistics,
  total,
  upTo,
};
