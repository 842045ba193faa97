'use strict';

// Bounds a counter or a sum by the size of its steps and the number of rounds that take them.

const { isOperation } = require('../typing/types');
const { ANY, add, intersection, isSafe, multiply, negate, union } = require('./interval');
const { rangeOf } = require('./operations');

/** @import { Expression, Loop, Range, Variable } from '../ir' */
/** @import { Facts } from './facts' */
/**
 * What a stretch of code does to one variable.
 * @typedef {object} Change
 * @property {Range} values all that it assigns
 * @property {Range} step how far its assignments move it if each runs once
 * @property {Range} drift how far they move it in all
 */

/**
 * No statement is taken to run more often in one thread, which would take most of an hour. It lets
 * a counter stay an integer whatever ends its loop.
 */
const MAX_ROUNDS = 2 ** 40;
/** How many parts of an assigned value are searched for the variable itself. */
const MOST_PARTS = 32;
/** @type {Range} */
const STILL = [0, 0];

/**
 * How far an assignment moves a variable. That is unbounded unless it only adds to it.
 * @param {Facts} facts as they are before it
 * @param {Variable} variable
 * @param {Expression} value
 */
function stepOf(facts, variable, value) {
  let budget = MOST_PARTS;
  /** @type {(part: Expression, time: number) => Range | undefined} */
  function search(part, time) {
    if (part.type !== 'integer' || --budget < 0) return undefined;
    if (part.kind === 'variable') {
      if (part.variable === variable)
        return facts.isUnchangedSince(variable, time) ? STILL : undefined;
      const definition = facts.definitionOf(part.variable);
      return definition && search(definition.value, definition.time);
    }
    if (!isOperation(part, 'add', 'subtract', 'select')) return undefined;
    const [a, b] = part.args.slice(-2);
    const first = search(a, time);
    if (part.op === 'select') {
      const second = search(b, time);
      return first && second && union(first, second);
    }
    // Terms may not cancel here, since the sum between them could have been rounded.
    if (first) return add(first, union(part.op === 'add' ? rangeOf(b) : negate(rangeOf(b)), STILL));
    const second = part.op === 'add' ? search(b, time) : undefined;
    return second && add(second, union(rangeOf(a), STILL));
  }
  return search(value, Infinity) ?? ANY;
}

/**
 * Adds to what is known of a stretch of code.
 * @param {Map<Variable, Change>} changes
 * @param {Variable} variable
 * @param {Change} change
 */
function record(changes, variable, change) {
  const known = changes.get(variable);
  const both = known && {
    values: union(known.values, change.values),
    step: add(known.step, change.step),
    drift: add(known.drift, change.drift),
  };
  changes.set(variable, both ?? change);
}

/**
 * The most rounds of a loop, by a counter that each round moves one way through a known range.
 * @param {Loop} loop
 * @param {Map<Variable, Change>} changes of one round
 */
function roundsOf({ body, update, next }, changes) {
  let rounds = MAX_ROUNDS;
  for (const statement of next.isUsed ? update : [...body, ...update]) {
    if (statement.kind !== 'assign' || !isOperation(statement.value, 'add', 'subtract')) continue;
    const { variable, value } = statement;
    const [counter, by] = value.args;
    if (counter.kind !== 'variable' || counter.variable !== variable) continue;
    const [least, most] = value.op === 'add' ? rangeOf(by) : negate(rangeOf(by));
    const [back, forth] = changes.get(variable)?.step ?? ANY;
    const stride = Math.max(back === 0 ? least : 0, forth === 0 ? -most : 0);
    const range = rangeOf(value);
    // One more round may leave the loop before it moves the counter.
    if (stride > 0 && isSafe(range))
      rounds = Math.min(rounds, Math.floor((range[1] - range[0]) / stride) + 2);
  }
  return rounds;
}

/** @type {(change: Change, rounds: number) => Change} */
const repeated = ({ values, step, drift }, rounds) => ({
  values,
  step,
  drift: intersection(multiply(drift, [0, rounds]), multiply(step, [0, MAX_ROUNDS])),
});

/**
 * Where a variable can get to. Past 2^53, rounding may lengthen each step.
 * @type {(start: Range, drift: Range) => Range}
 */
function reach(start, drift) {
  const exact = add(start, drift);
  return isSafe(exact) ? exact : add(start, multiply(drift, [0, 4]));
}

exports.STILL = STILL;
exports.reach = reach;
exports.record = record;
exports.repeated = repeated;
exports.roundsOf = roundsOf;
exports.stepOf = stepOf;
