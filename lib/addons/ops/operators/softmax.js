'use strict';

const { DTYPES } = require('../../../internal');
const { NormalizeNode, fitsOnePass } = require('../nodes/normalize');
const { teamFor } = require('../nodes/reduce');
const { same } = require('../planning/call');
const { apply } = require('../planning/expression');
const { operator } = require('../planning/operator');
const { blocksFor } = require('../planning/program');
const { around, checkAxis, isSameShape, show } = require('../shapes');
const { cName, typeNames, widened, wordOf } = require('../types');
const { checkFloats, checkGradient, checkIntegers, checkReal } = require('./checks');

/** @import { Call } from '../planning/call' */
/** @import { Region } from '../planning/region' */

/** @type {((label: number, classes: number) => string)[]} */
const CHECKS = [(label, classes) => `The label ${label} is not one of ${classes} classes`];

/** @type {(call: Call, x: Region) => number} */
function axisOf({ options: { axis = -1 } }, x) {
  return checkAxis(axis, x.shape);
}

const softmax = operator({
  arity: 1,
  options: ['axis'],
  build(call, given) {
    const x = checkFloats('x', given);
    const axis = axisOf(call, x);
    const [, length, inner] = around(x.shape, axis);
    if (x.length === 0 || fitsOnePass(length, x.type, inner > 1)) {
      const out = call.trace.allocate(x.shape, x.type);
      call.trace.add(
        new NormalizeNode(same(x.moveAxis(axis, -1)), out.moveAxis(axis, -1), { name: 'softmax' }),
      );
      return out;
    }
    const [axes, type] = [[axis], widened(x.type)];
    const top = call.reduce(same(x), { axes, fold: 'Extreme', isMax: true }, type);
    const weight = apply('Exp', type, apply('Subtract', type, x, top));
    return call.map(apply('Divide', type, weight, call.reduce(weight, { axes }, type)), x.type);
  },
});

const softmaxBackward = operator({
  arity: 2,
  options: ['axis', 'accumulate'],
  build(call, givenGrad, given) {
    const y = checkFloats('y', given);
    const [grad, type] = [checkGradient(givenGrad, y, y.shape), widened(y.type)];
    const dot = call.reduce(apply('Multiply', type, grad, y), { axes: [axisOf(call, y)] }, type);
    return call.map(apply('SoftmaxBackward', type, grad, y, dot), y.type);
  },
});

/**
 * Each line's loss, or with `grad` the gradient of that times their mean.
 * @type {(call: Call, logits: unknown, labels: unknown, grad?: number) => Region}
 */
function lossOf(call, givenLogits, givenLabels, grad) {
  const [logits, labels] = [
    checkFloats('logits', givenLogits),
    checkIntegers('labels', givenLabels),
  ];
  if (logits.shape.length === 0 || !isSameShape(logits.shape.slice(0, -1), labels.shape)) {
    throw new RangeError(
      `labels must have the shape of logits without its last axis, but they are ${show(labels.shape)} and ${show(logits.shape)}`,
    );
  }
  const [lines, classes] = [labels.length, Number(logits.shape.at(-1))];
  const [team, scale] = [teamFor(classes), wordOf(DTYPES.float64, (grad ?? 1) / lines)];
  return call.compute(
    'crossEntropy',
    [call.contiguous(logits), call.contiguous(labels)],
    [grad === undefined ? [[lines], widened(logits.type)] : [logits.shape, logits.type]],
    (program, [out], inputs) =>
      program.launch(
        'loss',
        `cross_entropy<${typeNames(logits.type)}, ${cName(labels.type)}>`,
        { grid: blocksFor(lines * team), checks: CHECKS },
        [
          lines,
          classes,
          team,
          scale,
          ...(grad === undefined ? [out, null] : [null, out]),
          ...inputs,
        ],
      ),
  )[0];
}

const crossEntropy = operator({
  arity: 2,
  build(call, logits, labels) {
    const losses = lossOf(call, logits, labels);
    return call
      .reduce(same(losses), { axes: [0], divisor: losses.length }, logits.type)
      .reshape([]);
  },
});

const crossEntropyBackward = operator({
  arity: 3,
  options: ['accumulate'],
  build: (call, grad, logits, labels) => lossOf(call, logits, labels, checkReal('grad', grad)),
});

exports.crossEntropy = crossEntropy;
exports.crossEntropyBackward = crossEntropyBackward;
exports.softmax = softmax;
exports.softmaxBackward = softmaxBackward;
