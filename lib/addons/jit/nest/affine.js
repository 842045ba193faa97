'use strict';

// Indices of the form offset + step × axis + step × axis + …

const { allStatements } = require('../walk');

/** @import { ArrayInfo, Expression, Statement, Variable } from '../ir' */
/** @typedef {{ steps: number[], offset: number }} Affine it has a step for each axis */
/** @typedef {[least: number, most: number][]} Ranges one for each axis */

/** @type {(a: Affine, scale: number, b?: Affine) => Affine} a × scale + b */
const combine = (a, scale, b) => ({
  steps: a.steps.map((step, axis) => step * scale + (b?.steps[axis] ?? 0)),
  offset: a.offset * scale + (b?.offset ?? 0),
});

/**
 * @param {Variable[]} axes
 * @param {Statement[]} body
 * @returns {(expression: Expression) => Affine | undefined}
 */
function affineReader(axes, body) {
  /** @type {Map<Variable, Affine | undefined>} */
  const known = new Map(
    axes.map((axis) => [axis, { steps: axes.map((each) => Number(each === axis)), offset: 0 }]),
  );

  /** @type {(expression: Expression) => Affine | undefined} */
  function read(expression) {
    const affine = readAny(expression);
    return affine && [...affine.steps, affine.offset].every(Number.isSafeInteger)
      ? affine
      : undefined;
  }

  /** @type {(expression: Expression) => Affine | undefined} */
  function readAny(expression) {
    if (expression.type !== 'integer') return undefined;
    if (expression.kind === 'constant')
      return { steps: axes.map(() => 0), offset: Number(expression.value) };
    if (expression.kind === 'variable') return known.get(expression.variable);
    if (expression.kind !== 'operation') return undefined;
    const [a, b] = expression.args.map(read);
    if (a && expression.op === 'negate') return combine(a, -1);
    if (!a || !b) return undefined;
    if (expression.op === 'add') return combine(b, 1, a);
    if (expression.op === 'subtract') return combine(b, -1, a);
    const [factor, other] = a.steps.some(Boolean) ? [b, a] : [a, b];
    return expression.op === 'multiply' && !factor.steps.some(Boolean)
      ? combine(other, factor.offset)
      : undefined;
  }

  // Reading them in order spares a recursion along definitions that are made of earlier ones.
  for (const statement of allStatements(body)) {
    if (statement.kind !== 'declare' || !statement.variable.definition) continue;
    known.set(statement.variable, read(statement.variable.definition));
  }
  return read;
}

/**
 * The least and the greatest value, or NaNs for an index that is not affine.
 * @param {Affine | undefined} affine
 * @param {Ranges} ranges
 */
const rangeOf = (affine, ranges) =>
  [Math.min, Math.max].map(
    (pick) =>
      affine?.steps.reduce(
        (sum, step, axis) => sum + pick(...ranges[axis].map((end) => step * end)),
        affine.offset,
      ) ?? NaN,
  );

/** @type {(affine: Affine | undefined, ranges: Ranges, array: ArrayInfo) => boolean} */
function staysWithin(affine, ranges, { length = 0 }) {
  const [least, most] = rangeOf(affine, ranges);
  return least >= 0 && most < length;
}

/**
 * Makes a test of whether two different iterations can reach one element, by indices that have the
 * same steps and lie some distance apart.
 * @param {{ step: number, extent: number }[]} moves the steps that move
 * @returns {(distance: number) => boolean}
 */
function collisionTest(moves) {
  const sorted = moves
    .map(({ step, extent }) => ({ step: Math.abs(step), extent }))
    .sort((a, b) => a.step - b.step);
  const spans = [0];
  for (const [i, { step, extent }] of sorted.entries()) {
    if (step <= spans[i]) return () => true;
    spans.push(spans[i] + step * (extent - 1));
  }
  // Each step now passes all the smaller ones together, so only two of its multiples come near.
  /** @type {(rest: number, count: number) => boolean} */
  const reaches = (rest, count) => {
    if (rest === 0 || Math.abs(rest) > spans[count]) return rest === 0;
    const { step, extent } = sorted[count - 1];
    for (let times = Math.floor(rest / step); times <= Math.ceil(rest / step); times++) {
      if (Math.abs(times) < extent && reaches(rest - times * step, count - 1)) return true;
    }
    return false;
  };
  return (distance) => distance !== 0 && reaches(distance, sorted.length);
}

exports.affineReader = affineReader;
exports.collisionTest = collisionTest;
exports.combine = combine;
exports.rangeOf = rangeOf;
exports.staysWithin = staysWithin;
