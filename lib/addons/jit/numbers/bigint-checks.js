'use strict';

// Puts a check before each bigint operation whose result has to fit 128 bits, and may not.

const { constant, operation, read } = require('../typing/types');
const { allStatements, bodiesOf, replaceExpressions } = require('../walk');
const { findOverflows } = require('./bigint-demand');

/** @import { Expression, Operation, Place, Program, Statement } from '../ir' */

const describe = () =>
  'A bigint does not fit 128 bits. To keep only its low bits, use BigInt.asUintN() or BigInt.asIntN()';

/** @type {(overflow: Operation) => Expression} */
function fitsTest({ op, args }) {
  const [a, b] = args;
  if (op === 'negate') return operation('subtractFits', 'boolean', constant(0n), a);
  if (op === 'shiftRight')
    return operation('shiftLeftFits', 'boolean', a, operation('negate', 'bigint', b));
  return operation(`${op}Fits`, 'boolean', ...args);
}

/**
 * @param {Expression} value
 * @param {Statement[]} before
 */
function saved(value, before) {
  if (value.kind === 'constant' || value.kind === 'variable') return value;
  const variable = { name: 'operand', type: value.type, isAssigned: false };
  before.push({ kind: 'declare', variable, value });
  return read(variable);
}

class Checker {
  #overflows;
  #place;

  /**
   * @param {Set<Operation>} overflows
   * @param {Place} place for an operation that has none of its own
   */
  constructor(overflows, place) {
    this.#overflows = overflows;
    this.#place = place;
  }

  /**
   * @param {Expression} value
   * @param {Statement[]} before gains what has to run first
   * @returns {Expression}
   */
  #expression(value, before) {
    if (value.kind === 'load') value.access.index = this.#expression(value.access.index, before);
    if (value.kind !== 'operation') return value;
    if (value.op === 'select') return this.#select(value, before);
    value.args = value.args.map((arg) => this.#expression(arg, before));
    if (!this.#overflows.has(value)) return value;
    value.args = value.args.map((arg) => saved(arg, before));
    const site = { ...(value.place ?? this.#place), describe };
    before.push({ kind: 'check', test: fitsTest(value), args: [], site });
    return value;
  }

  /**
   * An arm is checked only if it is chosen.
   * @param {Operation} select
   * @param {Statement[]} before
   * @returns {Expression}
   */
  #select(select, before) {
    /** @type {Statement[][]} */
    const [then, otherwise] = [[], []];
    const lists = [before, then, otherwise];
    select.args = select.args.map((arg, i) => this.#expression(arg, lists[i]));
    if (then.length + otherwise.length === 0) return select;
    const [test, a, b] = select.args;
    const variable = { name: 'choice', type: select.type, isAssigned: true };
    then.push({ kind: 'assign', variable, value: a });
    otherwise.push({ kind: 'assign', variable, value: b });
    before.push({ kind: 'declare', variable }, { kind: 'if', test, then, otherwise });
    return read(variable);
  }

  /** @param {Statement[]} statements */
  insertInto(statements) {
    for (const statement of statements.splice(0)) {
      for (const body of bodiesOf(statement)) this.insertInto(body);
      const before = statement.kind === 'loop' ? statement.before : statements;
      replaceExpressions(statement, (value) => this.#expression(value, before));
      if (statement.kind === 'declare') statement.variable.definition &&= statement.value;
      statements.push(statement);
    }
  }
}

/**
 * @param {Program} program with its ranges
 * @param {Place} place the function
 */
function checkBigInts({ body }, place) {
  const overflows = findOverflows(allStatements(body));
  if (overflows.size > 0) new Checker(overflows, place).insertInto(body);
}

exports.checkBigInts = checkBigInts;
