'use strict';

const { blocksFor, operate } = require('./call');
const { contiguous, deliver, mapInto } = require('./map');
const { pointerTo } = require('./parameters');
const { keepingAxes, reduceInto, teamFor } = require('./reduce');
const { around, checkAxis, isSameShape, show } = require('./shapes');
const { typeOf } = require('./tensor');
const {
  cName,
  checkFloats,
  checkGradient,
  checkIntegers,
  checkReal,
  typeNames,
  widened,
} = require('./types');

/** @import { Call } from './call' */
/** @import { Tensor } from './tensor' */

/** @type {(x: unknown, options?: unknown) => Tensor} */
function softmax(given, options) {
  const x = checkFloats('x', given);
  return operate(x, options, ['axis'], (call, { axis = -1 }) => {
    const [outer, length, inner] = around(x.shape, checkAxis(axis, x.shape));
    const [lines, team] = [outer * inner, teamFor(length, inner > 1)];
    return deliver(call, call.target(x.shape, typeOf(x)), [x], ({ array }) =>
      call.launch('softmax', `softmax<${typeNames(x)}>`, blocksFor(lines * team), [
        lines,
        length,
        inner,
        team,
        array,
        contiguous(call, x).array,
      ]),
    );
  });
}

/** @type {(grad: unknown, y: unknown, options?: unknown) => Tensor} */
function softmaxBackward(givenGrad, given, options) {
  const y = checkFloats('y', given);
  const grad = checkGradient(givenGrad, y, y.shape);
  return operate(y, options, ['axis', 'accumulate'], (call, { axis = -1 }) => {
    const [axes, type] = [[checkAxis(axis, y.shape)], widened(typeOf(y))];
    const out = call.target(y.shape, typeOf(y));
    const dot = call.allocate(keepingAxes(y.shape, axes), type);
    reduceInto(call, { name: 'Multiply', type, inputs: [grad, y] }, { axes }, dot);
    return mapInto(
      call,
      { name: 'SoftmaxBackward', type, inputs: [grad, y, dot] },
      out,
      call.accumulate,
    );
  });
}

/** @type {(logits: unknown, labels: unknown) => Tensor[]} */
function checkScores(givenLogits, givenLabels) {
  const [logits, labels] = [
    checkFloats('logits', givenLogits),
    checkIntegers('labels', givenLabels),
  ];
  if (logits.shape.length > 0 && isSameShape(logits.shape.slice(0, -1), labels.shape))
    return [logits, labels];
  throw new RangeError(
    `labels must have the shape of logits without its last axis, but they are ${show(labels.shape)} and ${show(logits.shape)}`,
  );
}

/** @type {(call: Call, inputs: Tensor[], results: { scale?: number, losses?: Tensor, gradient?: Tensor }) => void} */
function launchLoss(call, [logits, labels], { scale = 1, losses, gradient }) {
  const classes = logits.shape[logits.shape.length - 1];
  const team = teamFor(classes);
  const tensors = [losses, gradient, contiguous(call, logits), contiguous(call, labels)];
  call.launch(
    'softmax',
    `cross_entropy<${typeNames(logits)}, ${cName(typeOf(labels))}>`,
    blocksFor(labels.length * team),
    [labels.length, classes, team, scale, ...tensors.map(pointerTo)],
  );
}

/** @type {(logits: unknown, labels: unknown, options?: unknown) => Tensor} */
function crossEntropy(logits, labels, options) {
  const inputs = checkScores(logits, labels);
  const [own, { length }] = [typeOf(inputs[0]), inputs[1]];
  return operate(inputs[0], options, [], (call) => {
    const [out, losses] = [call.target([], own), call.allocate([length], widened(own))];
    launchLoss(call, inputs, { losses });
    return reduceInto(
      call,
      { name: 'Same', type: widened(own), inputs: [losses] },
      { axes: [0], divisor: length },
      out,
    );
  });
}

/** @type {(grad: unknown, logits: unknown, labels: unknown, options?: unknown) => Tensor} */
function crossEntropyBackward(grad, logits, labels, options) {
  const inputs = checkScores(logits, labels);
  const scale = checkReal('grad', grad) / inputs[1].length;
  return operate(inputs[0], options, ['accumulate'], (call) => {
    const out = call.target(inputs[0].shape, typeOf(inputs[0]));
    return deliver(
      call,
      out,
      inputs,
      (gradient) => launchLoss(call, inputs, { scale, gradient }),
      call.accumulate,
    );
  });
}

exports.crossEntropy = crossEntropy;
exports.crossEntropyBackward = crossEntropyBackward;
exports.softmax = softmax;
exports.softmaxBackward = softmaxBackward;
