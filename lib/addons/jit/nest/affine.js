'use strict';

// Indices of the form offset + step × axis + step × axis + …

/** @import { ArrayInfo, Expression, Variable } from '../ir' */
/** @typedef {{ steps: number[], offset: number }} Affine it has a step for each axis */
/** @typedef {[least: number, most: number][]} Ranges one for each axis */

/** @type {(a: Affine, scale: number, b?: Affine) => Affine} a × scale + b */
const combine = (a, scale, b) => ({
  steps: a.steps.map((step, axis) => step * scale + (b?.steps[axis] ?? 0)),
  offset: a.offset * scale + (b?.offset ?? 0),
});

/**
 * @param {Variable[]} axes
 * @returns {(expression: Expression) => Affine | undefined}
 */
function affineReader(axes) {
  /** @type {Map<Variable, Affine | undefined>} */
  const known = new Map(
    axes.map((axis) => [axis, { steps: axes.map((each) => Number(each === axis)), offset: 0 }]),
  );

  /** @type {(expression: Expression) => Affine | undefined} */
  function read(expression) {
    if (expression.type !== 'integer') return undefined;
    if (expression.kind === 'constant')
      return { steps: axes.map(() => 0), offset: Number(expression.value) };
    if (expression.kind === 'variable') {
      const { variable } = expression;
      if (!known.has(variable))
        known.set(variable, variable.definition && read(variable.definition));
      return known.get(variable);
    }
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
 * Whether two different iterations can reach one element, given steps that move and indices that
 * lie `distance` apart.
 * @param {{ step: number, extent: number }[]} moves
 * @param {number} distance
 */
function canCollide(moves, distance) {
  const sorted = moves
    .map(({ step, extent }) => ({ step: Math.abs(step), extent }))
    .sort((a, b) => a.step - b.step);
  let span = 0;
  for (const { step, extent } of sorted) {
    if (step <= span) return true;
    span += step * (extent - 1);
  }
  // Each step now passes all the smaller ones together, so only two of its multiples come near.
  /** @type {(rest: number, count: number) => boolean} */
  const reaches = (rest, count) => {
    if (count === 0) return rest === 0;
    const { step, extent } = sorted[count - 1];
    const near = new Set([Math.floor(rest / step), Math.ceil(rest / step)]);
    return [...near].some(
      (times) => Math.abs(times) < extent && reaches(rest - times * step, count - 1),
    );
  };
  return distance !== 0 && reaches(distance, sorted.length);
}

exports.affineReader = affineReader;
exports.canCollide = canCollide;
exports.combine = combine;
exports.rangeOf = rangeOf;
exports.staysWithin = staysWithin;
