'use strict';

const ops = require('cudajs/ops');

const {
  abs,
  add,
  argmin,
  cast,
  divide,
  equal,
  exp,
  matmul,
  maximum,
  multiply,
  sqrt,
  subtract,
  sum,
  tanh,
} = ops;

/** @typedef {ops.Tensor} Tensor */

/** @type {(a: Tensor, b: Tensor) => Tensor} ten elementwise steps */
function formula(a, b) {
  const mixed = add(multiply(a, b), 0.5);
  const damped = multiply(tanh(mixed), exp(subtract(a, b)));
  return divide(damped, sqrt(add(abs(mixed), 1)));
}

/**
 * Moves each centre to the mean of the points that are nearest to it.
 * @type {(points: Tensor, centres: Tensor, ids: Tensor) => Tensor}
 */
function kMeansStep(points, centres, ids) {
  const gaps = subtract(points.reshape([points.shape[0], 1, -1]), centres);
  const nearest = argmin(sum(multiply(gaps, gaps), { axis: 2 }), { axis: 1, keepDims: true });
  const members = cast(equal(nearest, ids), 'float32');
  const counts = maximum(sum(members, { axis: 0 }), 1);
  return divide(matmul(members.transpose(), points), counts.reshape([-1, 1]));
}

/**
 * A step of the Allen-Cahn equation, by a stencil of five points. It gives the grid's inside.
 * @param {Tensor} u
 */
function pdeStep(u) {
  const inside = [1, -1];
  const centre = u.slice(inside, inside);
  const around = add(
    add(u.slice([0, -2], inside), u.slice([2], inside)),
    add(u.slice(inside, [0, -2]), u.slice(inside, [2])),
  );
  const reaction = subtract(centre, multiply(multiply(centre, centre), centre));
  return add(centre, multiply(add(subtract(around, multiply(centre, 4)), reaction), 0.1));
}

module.exports = { formula, kMeansStep, pdeStep };
