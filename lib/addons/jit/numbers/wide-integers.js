'use strict';

// Decides how to hold each integer that may pass 2^53, which is called wide here.
//
// In general it has to be a float64, as it is in JavaScript. But `y * width + x` is wide too, and of
// a large index it only matters that it is large. Such a value stays in 64 bits: it is exact up to
// some size, and past that it is only sure to be past it, on the right side of 0.

const { isBounded, isSafe, magnitude, SAFE } = require('../ranges/interval');
const { OPPOSITES } = require('../ranges/narrowing');
const { MAX_LENGTH, rangeOf } = require('../ranges/operations');
const { isOperation } = require('../typing/types');
const { expressionsOf, operandsOf } = require('../walk');

/** @import { Expression, Operation, Statement, Variable } from '../ir' */

/** The ways to hold one, from the fastest. It may wrap if it is only an index that nothing checks. */
const [WRAPPING, SATURATING, FLOAT] = [0, 1, 2];
/** The size up to which a wide variable that is assigned has to be exact. */
const EXACT_IN_VARIABLE = 2 ** 50;

/** Their results depend on all of their integer operands' digits. */
const ARITHMETIC =
  'add subtract multiply negate abs sign min max select quotient remainder floorDivide'.split(' ');

/** @param {Expression} expression */
const isWide = (expression) => expression.type === 'integer' && !isSafe(rangeOf(expression));

/** Wide values that flow into each other, and so are held in one way. */
class Group {
  /** @type {Group[]} */
  links = [];

  /** @param {number} way */
  constructor(way) {
    this.way = way;
  }

  /** @param {Group} other */
  link(other) {
    this.links.push(other);
    other.links.push(this);
  }

  /** Has all that are linked to it held at least as carefully. */
  spread() {
    /** @type {Group[]} */
    const pending = [this];
    for (const { links } of pending) {
      for (const other of links) {
        if (other.way < this.way) pending.push(Object.assign(other, { way: this.way }));
      }
    }
  }
}

/**
 * How far one term of a sum can pull back another that is past a size.
 * @type {(operation: Operation, size: number) => number}
 */
function cancellation({ op, args }, size) {
  const [a, [least, most]] = args.map(rangeOf);
  const b = op === 'add' ? [least, most] : [-most, -least];
  /** @type {(large: readonly number[], other: readonly number[]) => number} */
  const pull = (large, other) =>
    Math.max(0, large[1] > size ? -other[0] : 0, large[0] < -size ? other[1] : 0);
  return Math.max(pull(a, b), pull(b, a));
}

class WideIntegers {
  /** @type {Map<Expression | Variable, Group>} */
  #groups = new Map();
  /**
   * The size up to which each wide variable is exact.
   * @type {Map<Variable, number>}
   */
  #exactSizes = new Map();
  #indexWay;

  /**
   * @param {Statement[]} statements all of a program's, in order, with their ranges
   * @param {boolean} boundsCheck
   */
  constructor(statements, boundsCheck) {
    this.#indexWay = boundsCheck ? SATURATING : WRAPPING;
    for (const statement of statements) {
      const [variable, value] = assignmentIn(statement) ?? [];
      if (!variable || !value || !isWide(value)) continue;
      this.#groups.set(variable, new Group(statement.kind === 'perform' ? FLOAT : WRAPPING));
      this.#exactSizes.set(variable, EXACT_IN_VARIABLE);
    }
    for (const statement of statements) this.#visitStatement(statement);
    for (const group of new Set(this.#groups.values())) group.spread();
  }

  /**
   * Undefined unless it is wide, or is worked out from what is.
   * @param {Expression | Variable} thing
   */
  wayOf(thing) {
    return this.#groups.get(thing)?.way;
  }

  /** @param {Statement} statement */
  #visitStatement(statement) {
    const [variable, value] = statement.kind === 'perform' ? [] : (assignmentIn(statement) ?? []);
    const group = variable && this.#groups.get(variable);
    if (group && value && isWide(value)) {
      const size = this.#gather(value, group);
      if (!variable.isAssigned) this.#exactSizes.set(variable, size);
      else if (size < EXACT_IN_VARIABLE) group.way = FLOAT;
      return;
    }
    const index = 'access' in statement ? statement.access?.index : undefined;
    for (const each of expressionsOf(statement)) {
      // A failed check of an index reports that index.
      if (index && (each === index || statement.kind === 'check')) this.#useAsIndex(each);
      else this.#use(each, FLOAT, 0);
    }
  }

  /** @param {Expression} index */
  #useAsIndex(index) {
    this.#use(index, this.#indexWay, MAX_LENGTH);
  }

  /**
   * @param {Expression} value
   * @param {number} way the fastest that suits this use
   * @param {number} size up to which this use needs it exact
   */
  #use(value, way, size) {
    if (!isWide(value)) return this.#visit(value);
    const group = new Group(way);
    if (this.#gather(value, group) < size) group.way = FLOAT;
  }

  /** @param {Expression} value one that is not wide */
  #visit(value) {
    const isFromWide =
      value.kind === 'variable'
        ? this.#groups.has(value.variable)
        : value.type === 'integer' && isOperation(value, ...ARITHMETIC) && value.args.some(isWide);
    if (isFromWide) {
      const group = new Group(WRAPPING);
      if (this.#gather(value, group) < magnitude(rangeOf(value))) group.way = FLOAT;
      return;
    }
    const operands = operandsOf(value);
    const isComparison = value.kind === 'operation' && OPPOSITES[value.op] !== undefined;
    for (const [i, operand] of operands.entries()) {
      if (value.kind === 'load' || isOperation(value, 'isIndex')) this.#useAsIndex(operand);
      else if (isComparison) this.#use(operand, SATURATING, magnitude(rangeOf(operands[1 - i])));
      else this.#use(operand, isOperation(value, 'isTruthy') ? SATURATING : FLOAT, 0);
    }
  }

  /**
   * Puts a value and its wide operands in a group.
   * @param {Expression} value
   * @param {Group} group
   * @returns {number} the size up to which it would be exact in 64 bits
   */
  #gather(value, group) {
    this.#groups.set(value, group);
    if (!isBounded(rangeOf(value))) group.way = FLOAT;
    if (value.kind === 'variable') {
      // Only code that cannot run finds a wide value in a variable that is never given one.
      this.#groups.get(value.variable)?.link(group);
      return this.#exactSizes.get(value.variable) ?? SAFE;
    }
    let size = SAFE;
    for (const operand of operandsOf(value)) {
      if (isWide(operand)) size = Math.min(size, this.#gather(operand, group));
      else this.#visit(operand);
    }
    if (isOperation(value, 'add', 'subtract')) size -= cancellation(value, size);
    else if (isOperation(value, 'abs', 'sign', 'min', 'max')) group.way ||= SATURATING;
    else if (!isOperation(value, 'multiply', 'negate', 'select')) group.way = FLOAT;
    if (size < 1) group.way = FLOAT;
    return size;
  }
}

/**
 * The variable that a statement sets, and the value that it takes.
 * @type {(statement: Statement) => [Variable | undefined, Expression | undefined] | undefined}
 */
function assignmentIn(statement) {
  if (statement.kind === 'declare' || statement.kind === 'assign')
    return [statement.variable, statement.value];
  const isShuffle = statement.kind === 'perform' && statement.op.startsWith('shuffle');
  return isShuffle ? [statement.result, statement.args[0]] : undefined;
}

exports.ARITHMETIC = ARITHMETIC;
exports.FLOAT = FLOAT;
exports.SATURATING = SATURATING;
exports.WideIntegers = WideIntegers;
exports.isWide = isWide;
