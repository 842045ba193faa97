'use strict';

// Learns the ranges of integer variables from a test's outcome, or from their use in an index.

const { isOperation } = require('../typing/types');
const { SAFE, add, intersection, isAny, negate } = require('./interval');
const { rangeOf } = require('./operations');

/** @import { Expression, Range } from '../ir' */
/** @import { Facts } from './facts' */

/** How many parts of an expression, and of the definitions behind it, one fact is followed into. */
const MOST_PARTS = 24;

/** @type {Record<string, string | undefined>} */
const OPPOSITES = {
  less: 'atLeast',
  atMost: 'greater',
  greater: 'atMost',
  atLeast: 'less',
  equal: 'unequal',
  unequal: 'equal',
};

/**
 * The operands that an expression's being in a range says something of, each with its own range.
 * @type {(expression: Expression, range: Range) => [Expression, Range][]}
 */
function operandsWithin(expression, range) {
  if (!isOperation(expression, 'add', 'subtract', 'multiply')) return [];
  const [a, b] = expression.args;
  if (expression.op === 'subtract') {
    return [
      [a, add(range, rangeOf(b))],
      [b, add(rangeOf(a), negate(range))],
    ];
  }
  return [a, b].flatMap((operand, i) => {
    const other = rangeOf(i === 0 ? b : a);
    if (expression.op === 'add') return [[operand, add(range, negate(other))]];
    // A factor of 1 or more only moves a value away from 0.
    const [least, most] = [Math.min(range[0], 0), Math.max(range[1], 0)];
    return other[0] >= 1 ? [[operand, [least / other[0], most / other[0]]]] : [];
  });
}

/**
 * Notes that an expression's value is in a range.
 * @param {Facts} facts
 * @param {Expression} whole
 * @param {Range} wholeRange
 */
function confine(facts, whole, wholeRange) {
  /** @type {[part: Expression, range: Range, evaluatedAt: number][]} */
  const pending = [[whole, wholeRange, Infinity]];
  for (const [i, [part, [least, most], time]] of pending.entries()) {
    if (i === MOST_PARTS) return;
    // Past 2^53 a sum may have been rounded, so such an end says nothing sure of its operands.
    /** @type {Range} */
    const range = [
      Math.abs(least) < SAFE ? Math.ceil(least) : -Infinity,
      Math.abs(most) < SAFE ? Math.floor(most) : Infinity,
    ];
    if (part.type !== 'integer' || isAny(range)) continue;
    if (part.kind === 'variable' && facts.isUnchangedSince(part.variable, time)) {
      facts.learn(part.variable, intersection(facts.get(part.variable) ?? range, range));
      const definition = facts.definitionOf(part.variable);
      if (definition) pending.push([definition.value, range, definition.time]);
    }
    for (const each of operandsWithin(part, range)) pending.push([...each, time]);
  }
}

/**
 * Notes that `low < high`, or that `low <= high`.
 * @param {Facts} facts
 * @param {Expression[]} sides
 * @param {boolean} isStrict
 */
function order(facts, sides, isStrict) {
  // An integer is converted to be compared with a float64, which does not change it.
  const [low, high] = sides.map((side) =>
    isOperation(side, 'convert') && side.type !== 'float32' ? side.args[0] : side,
  );
  const [[least], [, most]] = sides.map(rangeOf);
  confine(facts, low, [-Infinity, isStrict ? Math.ceil(most) - 1 : most]);
  confine(facts, high, [isStrict ? Math.floor(least) + 1 : least, Infinity]);
}

/**
 * Notes the outcome of a test whose parts have their ranges.
 * @param {Facts} facts
 * @param {Expression} test
 * @param {boolean} holds
 */
function assume(facts, test, holds) {
  if (test.kind !== 'operation') return;
  const [a, b, c] = test.args;
  if (test.op === 'not') assume(facts, a, !holds);
  if (test.op === 'select') {
    // && is known by its being true, and || by its being false.
    const [fixed, other] = holds ? [c, b] : [b, c];
    if (fixed.kind !== 'constant' || fixed.value === holds) return;
    assume(facts, a, holds);
    assume(facts, other, holds);
  }
  const opposite = OPPOSITES[test.op];
  // A comparison also fails where a side is NaN.
  if (!opposite || (!holds && test.args.map(rangeOf).some(isAny))) return;
  const op = holds ? test.op : opposite;
  if (op === 'less' || op === 'atMost' || op === 'equal') order(facts, [a, b], op === 'less');
  if (op === 'greater' || op === 'atLeast' || op === 'equal')
    order(facts, [b, a], op === 'greater');
}

exports.OPPOSITES = OPPOSITES;
exports.assume = assume;
exports.confine = confine;
