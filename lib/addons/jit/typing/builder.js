'use strict';

// Collects the statements of one pass over a function. Variables outlast a pass and only ever
// widen, so passes are repeated until none changes.

const { allParts, allStatements } = require('../walk');
const { compare } = require('./operators');
const types = require('./types');

/** @import { Node } from 'acorn' */
/** @import { Access, ArrayInfo, Expression, Label, Place, Site, Statement, Type, Variable } from '../ir' */
/** @import { Source } from '../source' */
/** @import { Value } from './value' */
/**
 * One call of a function. Every call is inlined, and so typed by its own arguments.
 * @typedef {object} Frame
 * @property {string} path tells this call from all others
 * @property {Source} source
 * @property {Node} node the function
 * @property {Frame | undefined} caller
 * @property {(argument: any, context: any) => void} leave what a `return` does
 * @property {{ names: string[], end: Label, next?: Label, isBreakable: boolean }[]} targets
 */

const { Refusal, constant, convert, isExpression, join, operation, read } = types;
const MAX_STEPS = 500_000;

/**
 * Whether running the statements could change what an expression gives.
 * @param {Expression} expression
 * @param {Statement[]} statements
 */
function isDisturbed(expression, statements) {
  const parts = statements.length > 0 ? [...allParts(expression)] : [];
  return [...allStatements(statements)].some((statement) =>
    statement.kind === 'assign'
      ? parts.some((part) => part.kind === 'variable' && part.variable === statement.variable)
      : ['store', 'perform', 'clear'].includes(statement.kind) &&
        parts.some(({ kind }) => kind === 'load'),
  );
}

/** @type {(expression: Expression, variable: Variable, isFactor?: boolean) => boolean} */
function hasFactor(expression, variable, isFactor = false) {
  if (expression.kind === 'variable') return isFactor && expression.variable === variable;
  if (!types.isOperation(expression, 'add', 'subtract', 'negate', 'multiply')) return false;
  const multiplies = isFactor || expression.op === 'multiply';
  return expression.args.some((arg) => hasFactor(arg, variable, multiplies));
}

class Builder {
  /** @type {Statement[]} */
  statements = [];
  /** @type {ArrayInfo[]} */
  arrays = [];
  seesBlocks = false;
  hasChanged = false;
  /**
   * A mistake that stands only if no later pass clears it up.
   * @type {Error | undefined}
   */
  doubt;
  #variables;
  #boundsCheck;
  #steps = 0;

  /**
   * @param {Source} source
   * @param {Map<string, Variable>} variables
   * @param {boolean} boundsCheck
   */
  constructor(source, variables, boundsCheck) {
    this.#variables = variables;
    this.#boundsCheck = boundsCheck;
    /** @type {Place} */
    this.place = { source, node: source.node };
    /** @type {Frame} */
    this.frame = {
      ...this.place,
      node: source.node.body,
      path: '',
      caller: undefined,
      leave() {},
      targets: [],
    };
  }

  /**
   * Runs `fn` for a node, which is blamed for what `fn` refuses.
   * @template T
   * @param {Node} node
   * @param {() => T} fn
   */
  at(node, fn) {
    const outer = this.place;
    const { source } = (this.place = { source: this.frame.source, node });
    try {
      if (++this.#steps > MAX_STEPS) {
        throw new Refusal('The function is too large once its calls are inlined', RangeError);
      }
      return fn();
    } catch (error) {
      throw error instanceof Refusal ? source.error(node, error.Class, error.message) : error;
    } finally {
      this.place = outer;
    }
  }

  /** @param {Statement[]} statements */
  emit(...statements) {
    this.statements.push(...statements);
  }

  /**
   * Keeps apart the statements that `fn` emits.
   * @template T
   * @param {() => T} fn
   */
  collect(fn) {
    const outer = this.statements;
    const statements = (this.statements = /** @type {Statement[]} */ ([]));
    const value = fn();
    this.statements = outer;
    return { statements, value };
  }

  /**
   * The variable that a node declares in the present call.
   * @param {Node} node
   * @param {string} name
   */
  variable(node, name) {
    const key = `${this.frame.path} ${node.start} ${name}`;
    const variable = this.#variables.get(key) ?? { name, type: undefined, isAssigned: false };
    this.#variables.set(key, variable);
    return variable;
  }

  /**
   * @param {Variable} variable
   * @param {Type} type
   */
  #widen(variable, type) {
    const wider = join(variable.type ?? type, type);
    this.hasChanged ||= variable.type !== undefined && wider !== variable.type;
    return (variable.type = wider);
  }

  /**
   * @param {Variable} variable
   * @param {Expression} value
   * @returns {Expression} what stands for the variable
   */
  declare(variable, value) {
    if (!variable.isAssigned) {
      Object.assign(variable, { type: value.type, definition: value });
      const isFixed = value.kind === 'variable' && !value.variable.isAssigned;
      if (isFixed || value.kind === 'constant') return value;
    }
    this.emit({
      kind: 'declare',
      variable,
      value: convert(value, this.#widen(variable, value.type)),
    });
    return read(variable);
  }

  /**
   * @param {Variable} variable
   * @param {Expression} value
   */
  assign(variable, value) {
    this.hasChanged ||= !variable.isAssigned;
    Object.assign(variable, { isAssigned: true, definition: undefined });
    // A running product soon passes 64 bits.
    const grows = value.type === 'integer' && hasFactor(value, variable);
    const type = this.#widen(variable, grows ? 'number' : value.type);
    this.emit({ kind: 'assign', variable, value: convert(value, type) });
  }

  /**
   * Works a value out now, and keeps it.
   * @param {Expression} value
   */
  save(value, name = 'value') {
    return this.declare({ name, type: undefined, isAssigned: false }, value);
  }

  /**
   * Makes an expression cheap to repeat.
   * @param {Expression} value
   * @param {string} [name]
   */
  simplify(value, name) {
    return value.kind === 'operation' || value.kind === 'load' ? this.save(value, name) : value;
  }

  /**
   * Evaluates from left to right: a value is saved if what comes after it could change it.
   * @param {(() => Value)[]} steps
   */
  inOrder(steps) {
    const done = steps.map((step) => ({ value: step(), end: this.statements.length }));
    for (const step of done.toReversed()) {
      const { value, end } = step;
      if (!isExpression(value) || !isDisturbed(value, this.statements.slice(end))) continue;
      const saved = this.collect(() => this.save(value));
      this.statements.splice(end, 0, ...saved.statements);
      step.value = saved.value;
    }
    return done.map(({ value }) => value);
  }

  /**
   * @param {Expression} test
   * @param {Expression[]} args
   * @param {Site['describe']} describe
   * @param {Access} [access]
   */
  check(test, args, describe, access) {
    if (!this.#boundsCheck || (test.kind === 'constant' && test.value)) return;
    this.emit({ kind: 'check', test, args, site: { ...this.place, describe }, access });
  }

  /**
   * @param {ArrayInfo} array
   * @param {Expression} given
   * @returns {Access}
   */
  access(array, given) {
    if (given.type === 'boolean')
      throw new Refusal('An index must be a number, but this is a boolean');
    const index = this.#boundsCheck ? this.simplify(given, 'index') : given;
    const length = types.lengthOf(array);
    const access = { array, index, place: this.place };
    const isKnown =
      index.kind === 'constant' && index.type === 'integer' && Number(index.value) >= 0;
    const test = isKnown
      ? compare('<', index, length)
      : operation('isIndex', 'boolean', index, length);
    /** @type {Site['describe']} */
    const describe = (value, count) =>
      `Index ${value} is out of bounds for '${array.name}', which has ${count} elements`;
    this.check(test, [index, length], describe, access);
    return access;
  }

  /** @param {ArrayInfo} array */
  noteWrite(array) {
    if (array.space === 'table') {
      throw new Refusal('An array of constants cannot be written to. Use gpu.local()');
    }
    array.isWritten = true;
  }

  /**
   * @param {string} op
   * @param {Type | undefined} type of its result
   * @param {Expression[]} args
   * @param {Access} [access]
   */
  perform(op, type, args, access) {
    const result = type && { name: 'result', type, isAssigned: false };
    this.emit({ kind: 'perform', op, args, access, result, place: this.place });
    return result ? read(result) : types.NOTHING;
  }

  /** @param {Label} label */
  jump(label) {
    label.isUsed = true;
    this.emit({ kind: 'jump', label });
  }

  /**
   * A value that depends on a test. Each arm runs only if it is chosen.
   * @param {Expression} test
   * @param {(() => Expression)[]} arms
   * @returns {Expression}
   */
  choose(test, arms) {
    const lowered = arms.map((arm) => this.collect(arm));
    const type = join(lowered[0].value.type, lowered[1].value.type);
    const [a, b] = lowered.map(({ value }) => convert(value, type));
    if (lowered.every(({ statements }) => statements.length === 0)) {
      if (test.kind === 'constant') return test.value ? a : b;
      return operation('select', type, test, a, b);
    }
    const variable = { name: 'choice', type, isAssigned: true };
    const [then, otherwise] = [a, b].map((value, i) => [
      ...lowered[i].statements,
      /** @type {Statement} */ ({ kind: 'assign', variable, value }),
    ]);
    this.emit({ kind: 'declare', variable }, { kind: 'if', test, then, otherwise });
    return read(variable);
  }
}

/** @type {(name: string) => Label} */
const newLabel = (name) => ({ name, isUsed: false });

const [TRUE, FALSE] = [constant(true), constant(false)];

exports.Builder = Builder;
exports.FALSE = FALSE;
exports.TRUE = TRUE;
exports.newLabel = newLabel;
