'use strict';

// Layer and batch normalization, which differ only in their axes.

const { check } = require('../../internal');
const { operate } = require('./call');
const { mapInto } = require('./map');
const { keepingAxes, reduceInto } = require('./reduce');
const { isSameShape, show, sizeOf } = require('./shapes');
const { typeOf } = require('./tensor');
const { checkFloats, checkGradient, checkReal, describeTensor, widened } = require('./types');

const { checkBoolean, checkInteger } = check;

/** @import { Call } from './call' */
/** @import { Operand } from './parameters' */
/** @import { Tensor } from './tensor' */

const DEFAULT_EPSILON = 1e-5;
const DEFAULT_MOMENTUM = 0.1;

class Normalization {
  /**
   * @param {Call} call
   * @param {Tensor} x
   * @param {number[]} axes over which a mean is taken
   * @param {number[]} parameterAxes along which the weight varies
   */
  constructor(call, x, axes, parameterAxes) {
    this.call = call;
    this.x = x;
    this.axes = axes;
    this.type = widened(typeOf(x));
    this.count = sizeOf(axes.map((axis) => x.shape[axis]));
    this.sharedAxes = [...x.shape.keys()].filter((axis) => !parameterAxes.includes(axis));
    this.parameterShape = parameterAxes.map((axis) => x.shape[axis]);
    this.epsilon = checkReal('epsilon', call.options.epsilon ?? DEFAULT_EPSILON, 0);
    this.weight = this.parameter('weight');
  }

  /**
   * An option that has a value for each feature, in a shape that broadcasts to x.
   * @param {string} name
   */
  parameter(name) {
    const { x, parameterShape, call } = this;
    if (call.options[name] === undefined) return undefined;
    const tensor = checkFloats(name, call.options[name]);
    const problem = `${name} must be ${x.dtype} ${show(parameterShape)} for ${show(x.shape)}, but is ${describeTensor(tensor)}`;
    if (![x.dtype, this.type.name].includes(tensor.dtype)) throw new TypeError(problem);
    if (!isSameShape(tensor.shape, parameterShape)) throw new RangeError(problem);
    return tensor.reshape(keepingAxes(x.shape, this.sharedAxes));
  }

  /**
   * @param {string} name
   * @param {Operand[]} inputs
   */
  #meanOf(name, inputs) {
    const { call, type, axes, count } = this;
    return reduceInto(
      call,
      { name, type, inputs },
      { axes, divisor: count },
      call.allocate(keepingAxes(this.x.shape, axes), type),
    );
  }

  /** In two passes, since the mean of the squares would lose a small variance. */
  statistics() {
    const mean = this.#meanOf('Same', [this.x]);
    return [mean, this.#meanOf('SquaredGap', [this.x, mean])];
  }

  /**
   * @param {() => Tensor[]} statistics gives the mean and the variance
   */
  forward(statistics) {
    const { call, x, type, epsilon, weight = 1 } = this;
    const [bias, out] = [this.parameter('bias') ?? 0, call.target(x.shape, typeOf(x))];
    return mapInto(
      call,
      { name: 'Normalize', type, inputs: [x, ...statistics(), epsilon, weight, bias] },
      out,
    );
  }

  /**
   * @param {Tensor} grad
   * @param {Tensor[]} [fixed] a mean and a variance that do not depend on x
   */
  backward(grad, fixed) {
    const { call, x, type, epsilon, weight = 1 } = this;
    const parameterType = typeOf(this.weight ?? x);
    const { out, adds } = call.gradientTargets({
      x: [x.shape, typeOf(x)],
      weight: [this.parameterShape, parameterType],
      bias: [this.parameterShape, parameterType],
    });

    const [mean, variance] = fixed ?? this.statistics();
    const inverse = mapInto(
      call,
      { name: 'InverseDeviation', type, inputs: [variance, epsilon] },
      call.allocate(variance.shape, type),
    );
    const inputs = [grad, weight, x, mean, inverse];
    const pulls = fixed
      ? [0, 0]
      : [this.#meanOf('Multiply', [grad, weight]), this.#meanOf('TimesNormalized', inputs)];
    const shared = { axes: this.sharedAxes };
    reduceInto(
      call,
      { name: 'TimesNormalized', type, inputs: inputs.with(1, 1) },
      shared,
      out.weight,
      adds('weight'),
    );
    reduceInto(call, { name: 'Same', type, inputs: [grad] }, shared, out.bias, adds('bias'));
    // Last, so that it may overwrite grad or x.
    mapInto(
      call,
      { name: 'NormalizeBackward', type, inputs: [...inputs, ...pulls] },
      out.x,
      adds('x'),
    );
    return out;
  }
}

/** @type {(call: Call, x: Tensor) => Normalization} */
function overLayers(call, x) {
  const rank = checkInteger(
    `rank, for ${show(x.shape)},`,
    call.options.rank ?? 1,
    1,
    x.shape.length,
  );
  const axes = [...x.shape.keys()].slice(-rank);
  return new Normalization(call, x, axes, axes);
}

/** @type {(call: Call, x: Tensor) => { norm: Normalization, running?: Tensor[], training: boolean }} */
function overBatch(call, x) {
  if (x.shape.length < 2)
    throw new RangeError(`x must be [batch, channels, …], but is ${show(x.shape)}`);
  const norm = new Normalization(call, x, [...x.shape.keys()].toSpliced(1, 1), [1]);
  const training = checkBoolean('training', call.options.training ?? false);
  const [mean, variance] = [norm.parameter('mean'), norm.parameter('variance')];
  if (training && norm.count < 2)
    throw new RangeError(`Training needs two values in each channel, but x is ${show(x.shape)}`);
  if (mean && variance) return { norm, running: [mean, variance], training };
  if (training && !mean && !variance) return { norm, training };
  throw new TypeError('Give both mean and variance. Only with training may both be left out');
}

const LAYER_OPTIONS = ['weight', 'epsilon', 'rank'];
const BATCH_OPTIONS = ['weight', 'epsilon', 'mean', 'variance', 'training'];

/** @type {(x: unknown, options?: unknown) => Tensor} */
function layerNorm(given, options) {
  const x = checkFloats('x', given);
  return operate(x, options, [...LAYER_OPTIONS, 'bias'], (call) => {
    const norm = overLayers(call, x);
    return norm.forward(() => norm.statistics());
  });
}

/** @type {(x: unknown, options?: unknown) => Tensor} */
function batchNorm(given, options) {
  const x = checkFloats('x', given);
  return operate(
    x,
    options,
    [...BATCH_OPTIONS, 'bias', 'momentum'],
    (call, { momentum = DEFAULT_MOMENTUM }) => {
      const { norm, running, training } = overBatch(call, x);
      const share = checkReal('momentum', momentum, 0, 1);
      return norm.forward(() => {
        if (running && !training) return running;
        const own = norm.statistics();
        // The running variance is the unbiased one.
        const shares = [share, (share * norm.count) / (norm.count - 1)];
        running?.forEach((old, i) =>
          mapInto(
            call,
            { name: 'Blend', type: norm.type, inputs: [old, own[i], 1 - share, shares[i]] },
            call.targetFrom(old, old.shape, typeOf(old)),
          ),
        );
        return own;
      });
    },
  );
}

/** @type {(grad: unknown, x: unknown, options?: unknown) => Record<string, Tensor>} */
function layerNormBackward(grad, given, options) {
  const x = checkFloats('x', given);
  return operate(x, options, [...LAYER_OPTIONS, 'accumulate'], (call) =>
    overLayers(call, x).backward(checkGradient(grad, x, x.shape)),
  );
}

/** @type {(grad: unknown, x: unknown, options?: unknown) => Record<string, Tensor>} */
function batchNormBackward(grad, given, options) {
  const x = checkFloats('x', given);
  return operate(x, options, [...BATCH_OPTIONS, 'accumulate'], (call) => {
    const { norm, running, training } = overBatch(call, x);
    return norm.backward(checkGradient(grad, x, x.shape), training ? undefined : running);
  });
}

exports.batchNorm = batchNorm;
exports.batchNormBackward = batchNormBackward;
exports.layerNorm = layerNorm;
exports.layerNormBackward = layerNormBackward;
