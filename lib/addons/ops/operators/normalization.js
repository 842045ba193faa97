'use strict';

// Layer, root-mean-square and batch normalization, which differ mainly in their axes.

const { check } = require('../../../internal');
const { NormalizeNode, fitsOnePass } = require('../nodes/normalize');
const { same } = require('../planning/call');
const { apply } = require('../planning/expression');
const { operator } = require('../planning/operator');
const { isSameShape, show } = require('../shapes');
const { widened } = require('../types');
const { checkFlag, checkFloats, checkGradient, checkReal } = require('./checks');
const { countAlong } = require('./reductions');

const { checkInteger } = check;

/** @import { Call } from '../planning/call' */
/** @import { Expression, Operation } from '../planning/expression' */
/** @import { Region } from '../planning/region' */
/** @typedef {{ centred: Expression, variance: Region }} Statistics each element less its mean, and their variance */

const DEFAULT_EPSILON = 1e-5;
const DEFAULT_MOMENTUM = 0.1;

class Normalization {
  /**
   * @param {Call} call
   * @param {Region} x
   * @param {number[]} axes over which a mean is taken
   * @param {number[]} parameterAxes along which the weight varies
   */
  constructor(call, x, axes, parameterAxes) {
    this.call = call;
    this.x = x;
    this.axes = axes;
    this.type = widened(x.type);
    this.count = countAlong(x, axes);
    this.sharedAxes = [...x.shape.keys()].filter((axis) => !parameterAxes.includes(axis));
    this.parameterShape = parameterAxes.map((axis) => x.shape[axis]);
    this.epsilon = checkReal('epsilon', call.options.epsilon ?? DEFAULT_EPSILON, 0);
    this.weight = this.parameter('weight');
    this.bias = this.parameter('bias');
  }

  /**
   * An option that has a value for each feature, in a shape that broadcasts to x.
   * @param {string} name
   */
  parameter(name) {
    const { x, parameterShape, call } = this;
    if (call.options[name] === undefined) return undefined;
    const tensor = checkFloats(name, call.options[name]);
    const problem = () =>
      `${name} must be ${x.type.name} ${show(parameterShape)} for ${show(x.shape)}, but is ${tensor}`;
    if (tensor.type !== x.type && tensor.type !== this.type) throw new TypeError(problem());
    if (!isSameShape(tensor.shape, parameterShape)) throw new RangeError(problem());
    return tensor.reshape(x.shape.map((size, axis) => (this.sharedAxes.includes(axis) ? 1 : size)));
  }

  /** @type {(name: string, ...inputs: (Expression | number)[]) => Operation} */
  apply(name, ...inputs) {
    return apply(name, this.type, ...inputs);
  }

  /** @param {Operation} formula */
  meanOf(formula) {
    return this.call.reduce(formula, { axes: this.axes, divisor: this.count }, this.type);
  }

  /**
   * The second pass sums the distances from a rough mean. That keeps a small variance, and finds what
   * rounding took from the mean, which dividing by a small deviation would magnify.
   * @returns {Statistics & { mean: Operation }}
   */
  statistics() {
    const rough = this.meanOf(same(this.x));
    const gap = this.apply('Subtract', this.x, rough);
    const pairs = this.call.reduce(
      gap,
      { axes: this.axes, fold: 'Spread', divisor: this.count },
      this.type,
    );
    const [rest, variance] = [0, 1].map((side) =>
      pairs.with(rough.shape, pairs.strides.slice(0, -1), side),
    );
    return {
      centred: this.apply('Subtract', gap, rest),
      variance,
      mean: this.apply('Add', rough, rest),
    };
  }

  /** @param {Statistics} statistics */
  #normalized({ centred, variance }) {
    const inverse = this.apply('InverseDeviation', variance, this.epsilon);
    return { inverse, normalized: this.apply('Multiply', centred, inverse) };
  }

  /** @param {Statistics} statistics */
  forward(statistics) {
    const { weight, bias } = this;
    let y = this.#normalized(statistics).normalized;
    if (weight) y = this.apply('Multiply', y, weight);
    return this.call.map(bias ? this.apply('Add', y, bias) : y, this.x.type);
  }

  /**
   * Over the last axes, in one pass where a line lies together and fits in registers.
   * @param {'layerNorm' | 'rmsNorm'} name
   */
  forwardByLines(name) {
    const { call, x, count, epsilon } = this;
    const lines = x.viewAs([...x.shape.slice(0, -this.axes.length), count]);
    if (!lines || lines.strides.at(-1) !== 1 || !fitsOnePass(count, x.type, false)) {
      if (name === 'layerNorm') return this.forward(this.statistics());
      return this.forward({ centred: x, variance: this.meanOf(this.apply('Square', x)) });
    }
    const [weight, bias] = [this.weight, this.bias].map((each) => each && call.contiguous(each));
    const out = call.trace.allocate(x.shape, x.type);
    call.trace.add(
      new NormalizeNode(same(lines), out.reshape(lines.shape), { name, weight, bias, epsilon }),
    );
    return out;
  }

  /**
   * @param {unknown} given the result's gradient
   * @param {Statistics} [fixed] from a mean and a variance that do not depend on x
   */
  backward(given, fixed) {
    const { call, x, weight } = this;
    const grad = checkGradient(given, x, x.shape);
    const { inverse, normalized } = this.#normalized(fixed ?? this.statistics());
    const scaled = weight ? this.apply('Multiply', grad, weight) : same(grad);
    const pulls = fixed
      ? [0, 0]
      : [scaled, this.apply('Multiply', scaled, normalized)].map((each) => this.meanOf(each));
    /** @param {Operation} formula */
    const perFeature = (formula) =>
      call
        .reduce(formula, { axes: this.sharedAxes }, (weight ?? x).type)
        .reshape(this.parameterShape);
    const parameters = {
      weight: perFeature(this.apply('Multiply', grad, normalized)),
      bias: perFeature(same(grad)),
    };
    const toX = fixed
      ? this.apply('Multiply', scaled, inverse)
      : this.apply('NormalizeBackward', scaled, normalized, inverse, ...pulls);
    return { x: call.map(toX, x.type), ...parameters };
  }
}

/** @type {(call: Call, x: unknown) => Normalization} */
function overLayers(call, given) {
  const x = checkFloats('x', given);
  const rank = checkInteger(
    `rank, for ${show(x.shape)},`,
    call.options.rank ?? 1,
    1,
    x.shape.length,
  );
  const axes = [...x.shape.keys()].slice(-rank);
  return new Normalization(call, x, axes, axes);
}

/** @type {(call: Call, x: unknown) => { norm: Normalization, running?: Region[], fixed?: Statistics }} */
function overBatch(call, given) {
  const x = checkFloats('x', given);
  if (x.shape.length < 2)
    throw new RangeError(`x must be [batch, channels, …], but is ${show(x.shape)}`);
  const channel = checkFlag(call, 'channelsLast') ? x.shape.length - 1 : 1;
  const norm = new Normalization(call, x, [...x.shape.keys()].toSpliced(channel, 1), [channel]);
  const training = checkFlag(call, 'training');
  const [mean, variance] = [norm.parameter('mean'), norm.parameter('variance')];
  if (training && norm.count < 2)
    throw new RangeError(`Training needs two values in each channel, but x is ${show(x.shape)}`);
  if (training && !mean && !variance) return { norm };
  if (!mean || !variance)
    throw new TypeError('Give both mean and variance. Only with training may both be left out');
  if (training) return { norm, running: [mean, variance] };
  return { norm, fixed: { centred: norm.apply('Subtract', x, mean), variance } };
}

const LAYER_OPTIONS = ['weight', 'epsilon', 'rank'];
const BATCH_OPTIONS = ['weight', 'epsilon', 'mean', 'variance', 'training', 'channelsLast'];

exports.layerNorm = operator({
  arity: 1,
  options: [...LAYER_OPTIONS, 'bias'],
  build: (call, x) => overLayers(call, x).forwardByLines('layerNorm'),
});

exports.rmsNorm = operator({
  arity: 1,
  options: LAYER_OPTIONS,
  build: (call, x) => overLayers(call, x).forwardByLines('rmsNorm'),
});

exports.layerNormBackward = operator({
  arity: 2,
  options: [...LAYER_OPTIONS, 'accumulate'],
  build: (call, grad, x) => overLayers(call, x).backward(grad),
});

exports.batchNorm = operator({
  arity: 1,
  options: [...BATCH_OPTIONS, 'bias', 'momentum'],
  build(call, x) {
    const { norm, running, fixed } = overBatch(call, x);
    const { momentum = DEFAULT_MOMENTUM } = call.options;
    const share = checkReal('momentum', momentum, 0, 1);
    if (fixed) return norm.forward(fixed);
    const own = norm.statistics();
    // The running variance is the unbiased one.
    const shares = [share, (share * norm.count) / (norm.count - 1)];
    running?.forEach((old, i) => {
      const name = i === 0 ? 'mean' : 'variance';
      call.write(
        name,
        old,
        call.map(norm.apply('Blend', old, own[name], 1 - share, shares[i]), old.type),
        false,
      );
    });
    return norm.forward(own);
  },
});

exports.batchNormBackward = operator({
  arity: 2,
  options: [...BATCH_OPTIONS, 'accumulate'],
  build(call, grad, x) {
    const { norm, fixed } = overBatch(call, x);
    return norm.backward(grad, fixed);
  },
});
