'use strict';

// Finds the checks that can never fail, given the loops and the tests of them around each, as in a
// stencil that leaves out its edges.

const { OPPOSITES } = require('../ranges/narrowing');
const { bodiesOf, canComplete } = require('../walk');
const { combine, staysWithin } = require('./affine');

/** @import { Check, Expression, Statement } from '../ir' */
/** @import { Affine, Ranges } from './affine' */
/** @typedef {(expression: Expression) => Affine | undefined} Reader */

/** @type {(range: Ranges[number], op: string, bound: number) => Ranges[number]} */
function narrowOne([least, most], op, bound) {
  if (op === 'unequal') return [least + Number(least === bound), most - Number(most === bound)];
  const lower = { greater: bound + 1, atLeast: bound, equal: bound }[op] ?? least;
  const upper = { less: bound - 1, atMost: bound, equal: bound }[op] ?? most;
  return [Math.max(least, lower), Math.min(most, upper)];
}

/** @type {(ranges: Ranges, test: Expression, holds: boolean, read: Reader) => Ranges} */
function narrow(ranges, test, holds, read) {
  if (test.kind !== 'operation') return ranges;
  const [a, b, c] = test.args;
  if (test.op === 'not') return narrow(ranges, a, !holds, read);
  if (test.op === 'select') {
    // && is known by its being true, and || by its being false.
    const [fixed, other] = holds ? [c, b] : [b, c];
    if (fixed.kind !== 'constant' || fixed.value === holds) return ranges;
    return narrow(narrow(ranges, a, holds, read), other, holds, read);
  }
  const opposite = OPPOSITES[test.op];
  const [left, right] = opposite ? [a, b].map(read) : [];
  if (!opposite || !left || !right) return ranges;
  const { steps, offset } = combine(right, -1, left);
  const axis = steps.findIndex(Boolean);
  if (axis < 0 || Math.abs(steps[axis]) !== 1 || steps.filter(Boolean).length > 1) return ranges;
  /** @type {(range: Ranges[number]) => Ranges[number]} */
  const facing = ([least, most]) => (steps[axis] > 0 ? [least, most] : [-most, -least]);
  return ranges.with(
    axis,
    facing(narrowOne(facing(ranges[axis]), holds ? test.op : opposite, -offset)),
  );
}

/**
 * @param {Statement[]} statements
 * @param {Ranges} ranges
 * @param {Reader} read
 * @returns {Generator<Check>}
 */
function* needlessChecks(statements, ranges, read) {
  for (const statement of statements) {
    if (statement.kind === 'if') {
      const [yes, no] = [true, false].map((holds) => narrow(ranges, statement.test, holds, read));
      yield* needlessChecks(statement.then, yes, read);
      yield* needlessChecks(statement.otherwise, no, read);
      if (!canComplete(statement.then)) ranges = no;
      else if (!canComplete(statement.otherwise)) ranges = yes;
    } else if (statement.kind === 'check' && statement.access) {
      const { array, index } = statement.access;
      if (staysWithin(read(index), ranges, array)) yield statement;
    } else {
      for (const body of bodiesOf(statement)) yield* needlessChecks(body, ranges, read);
    }
  }
}

exports.needlessChecks = needlessChecks;
