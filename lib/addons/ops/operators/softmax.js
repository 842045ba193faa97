'use strict';

const { NormalizeNode, fitsOnePass } = require('../nodes/normalize');
const { same } = require('../planning/call');
const { apply } = require('../planning/expression');
const { operator } = require('../planning/operator');
const { around, checkAxis } = require('../shapes');
const { widened } = require('../types');
const { checkFloats, checkGradient } = require('./checks');

/** @import { Call } from '../planning/call' */
/** @import { Region } from '../planning/region' */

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

exports.softmax = softmax;
exports.softmaxBackward = softmaxBackward;
