'use strict';

// The cross entropy, and its gradient.

const { DTYPES, check } = require('../../../internal');
const { teamFor } = require('../nodes/reduce');
const { same } = require('../planning/call');
const { apply } = require('../planning/expression');
const { operator } = require('../planning/operator');
const { blocksFor } = require('../planning/program');
const { Region } = require('../planning/region');
const { isSameShape, show } = require('../shapes');
const { cName, typeNames, widened, wordOf } = require('../types');
const { checkFloats, checkGradient, checkIntegers, checkReal } = require('./checks');

const { checkChoice, checkInteger, typeError } = check;

/** @import { Call } from '../planning/call' */

const OPTIONS = ['weight', 'ignoreIndex', 'reduction'];
const REDUCTIONS = { mean: 'mean', sum: 'sum', none: 'none' };
/** @type {((label: number, classes: number) => string)[]} */
const CHECKS = [(label, classes) => `The label ${label} is not one of ${classes} classes`];

/** @type {(given: unknown, logits: Region) => Region} */
function checkWeight(given, { shape, type }) {
  const weight = checkFloats('weight', given);
  const problem = () =>
    `weight must be ${type.name} ${show(shape.slice(-1))} for ${show(shape)}, but is ${weight}`;
  if (weight.type !== type && weight.type !== widened(type)) throw new TypeError(problem());
  if (!isSameShape(weight.shape, shape.slice(-1))) throw new RangeError(problem());
  return weight;
}

class Loss {
  /**
   * @param {Call} call
   * @param {unknown} givenLogits
   * @param {unknown} givenLabels
   */
  constructor(call, givenLogits, givenLabels) {
    const [logits, labels] = [
      checkFloats('logits', givenLogits),
      checkIntegers('labels', givenLabels),
    ];
    if (logits.shape.length === 0 || !isSameShape(logits.shape.slice(0, -1), labels.shape)) {
      throw new RangeError(
        `labels must have the shape of logits without its last axis, but they are ${show(labels.shape)} and ${show(logits.shape)}`,
      );
    }
    const { weight, ignoreIndex, reduction = 'mean' } = call.options;
    this.call = call;
    this.logits = call.contiguous(logits);
    this.labels = call.contiguous(labels);
    this.type = widened(logits.type);
    this.classes = Number(logits.shape.at(-1));
    this.axes = [...labels.shape.keys()];
    this.reduction = checkChoice('reduction', reduction, REDUCTIONS);
    /** The struct of that name in kernels/loss.cu. */
    this.ignored =
      ignoreIndex === undefined
        ? [0, 0]
        : [1, checkInteger('ignoreIndex', ignoreIndex, -Number.MAX_SAFE_INTEGER)];
    const isWeighed = weight !== undefined || (ignoreIndex !== undefined && reduction === 'mean');
    /** Each line's, unless they all count alike. */
    this.weights = isWeighed
      ? this.#weighLines(weight === undefined ? undefined : checkWeight(weight, logits))
      : undefined;
  }

  /** @param {Region} [weight] */
  #weighLines(weight) {
    const { call, labels, type, classes, ignored } = this;
    const types = [type, weight?.type ?? type, labels.type].map(cName).join(', ');
    return call.compute(
      'class weights',
      weight ? [labels, call.contiguous(weight)] : [labels],
      [[labels.shape, type]],
      (program, [out], inputs) =>
        program.launch('loss', `weigh_lines<${types}>`, { grid: blocksFor(out.length) }, [
          out.length,
          classes,
          ignored,
          out,
          inputs[0],
          inputs[1],
        ]),
    )[0];
  }

  /**
   * Each line's loss before it is weighed, or with a `scale` the gradient of that times their sum.
   * @param {number} [scale]
   * @param {Region} [factors] of each line in that sum
   */
  #byLines(scale, factors) {
    const { call, logits, labels, classes, ignored } = this;
    const team = teamFor(classes);
    return call.compute(
      'crossEntropy',
      factors ? [logits, labels, factors] : [logits, labels],
      [scale === undefined ? [labels.shape, this.type] : [logits.shape, logits.type]],
      (program, [out], inputs) =>
        program.launch(
          'loss',
          `cross_entropy<${typeNames(logits.type)}, ${cName(labels.type)}>`,
          { grid: blocksFor(labels.length * team), checks: CHECKS },
          [
            ...[labels.length, classes, team, wordOf(DTYPES.float64, scale ?? 1), ignored],
            ...(scale === undefined ? [out, null] : [null, out]),
            ...[inputs[0], inputs[1], inputs[2]],
          ],
        ),
    )[0];
  }

  /** @param {import('../planning/expression').Operation} formula */
  #total(formula) {
    return this.call.reduce(formula, { axes: this.axes }, this.type);
  }

  forward() {
    const { call, logits, weights, type, axes, reduction } = this;
    const losses = this.#byLines();
    const terms = weights ? apply('Multiply', type, losses, weights) : same(losses);
    if (reduction === 'none') return call.map(terms, logits.type);
    if (reduction === 'mean' && weights) {
      const mean = apply('Divide', type, this.#total(terms), this.#total(same(weights)));
      return call.map(mean, logits.type).reshape([]);
    }
    const divisor = reduction === 'mean' ? losses.length : 1;
    return call.reduce(terms, { axes, divisor }, logits.type).reshape([]);
  }

  /** @param {unknown} grad */
  backward(grad) {
    const { call, logits, labels, weights, type, reduction } = this;
    let [scale, factors] = [1, weights && same(weights)];
    if (grad instanceof Region) {
      checkGradient(grad, logits, reduction === 'none' ? labels.shape : []);
      factors = factors ? apply('Multiply', type, factors, grad) : same(grad);
    } else if (typeof grad === 'number') {
      scale = checkReal('grad', grad);
    } else {
      throw typeError('grad', 'a number, a Tensor or a CUDAArray', grad);
    }
    if (reduction === 'mean' && factors && weights) {
      factors = apply('Divide', type, factors, this.#total(same(weights)));
    } else if (reduction === 'mean') {
      scale /= labels.length;
    }
    return this.#byLines(scale, factors && call.map(factors, type, labels.shape));
  }
}

exports.crossEntropy = operator({
  arity: 2,
  options: OPTIONS,
  build: (call, logits, labels) => new Loss(call, logits, labels).forward(),
});

exports.crossEntropyBackward = operator({
  arity: 3,
  options: [...OPTIONS, 'accumulate'],
  build: (call, grad, logits, labels) => new Loss(call, logits, labels).backward(grad),
});
