'use strict';

// Visits the parts of a typed program.

/** @import { Expression, Statement } from './ir' */

/**
 * @param {Statement} statement
 * @returns {Statement[][]}
 */
function bodiesOf(statement) {
  switch (statement.kind) {
    case 'if':
      return [statement.then, statement.otherwise];
    case 'loop':
      return [statement.before, statement.body, statement.update];
    case 'switch':
      return statement.cases.map(({ body }) => body);
    case 'block':
      return [statement.body];
    default:
      return [];
  }
}

/**
 * Each statement, followed by those inside it.
 * @param {Statement[]} statements
 */
function allStatements(statements) {
  /** @type {Statement[]} */
  const found = [];
  /** @param {Statement} statement */
  function add(statement) {
    found.push(statement);
    for (const body of bodiesOf(statement)) body.forEach(add);
  }
  statements.forEach(add);
  return found;
}

/**
 * A statement's own expressions, without those of its bodies.
 * @param {Statement} statement
 */
function expressionsOf(statement) {
  /** @type {(Expression | undefined)[]} */
  const found = 'args' in statement ? [...statement.args] : [];
  if ('test' in statement) found.push(statement.test);
  if ('value' in statement) found.push(statement.value);
  if ('access' in statement) found.push(statement.access?.index);
  return found.filter((expression) => expression !== undefined);
}

/** @type {(expression: Expression) => Expression[]} */
function operandsOf(expression) {
  if (expression.kind === 'load') return [expression.access.index];
  return expression.kind === 'operation' ? expression.args : [];
}

/**
 * An expression and all that are inside it.
 * @param {Expression} expression
 */
function allParts(expression) {
  const found = [expression];
  for (const part of found) found.push(...operandsOf(part));
  return found;
}

/**
 * Replaces each of a statement's own expressions. An access is copied, since statements share it.
 * @param {Statement} statement
 * @param {(expression: Expression, role: 'args' | 'test' | 'value' | 'index') => Expression} replace
 */
function replaceExpressions(statement, replace) {
  if ('args' in statement) statement.args = statement.args.map((arg) => replace(arg, 'args'));
  if ('test' in statement) statement.test = replace(statement.test, 'test');
  if ('value' in statement && statement.value) statement.value = replace(statement.value, 'value');
  if ('access' in statement && statement.access) {
    statement.access = { ...statement.access, index: replace(statement.access.index, 'index') };
  }
}

/**
 * Whether running can go on past the last of these.
 * @param {Statement[]} statements
 * @returns {boolean}
 */
const canComplete = (statements) =>
  statements.every((statement) => {
    switch (statement.kind) {
      case 'jump':
        return false;
      case 'if':
        return canComplete(statement.then) || canComplete(statement.otherwise);
      case 'block':
        return statement.end.isUsed || canComplete(statement.body);
      case 'loop':
        return statement.end.isUsed || statement.test.kind !== 'constant' || !statement.test.value;
      case 'switch':
        return (
          statement.end.isUsed ||
          statement.cases.every(({ match }) => match !== undefined) ||
          canComplete(statement.cases[statement.cases.length - 1].body)
        );
      default:
        return true;
    }
  });

exports.allParts = allParts;
exports.allStatements = allStatements;
exports.bodiesOf = bodiesOf;
exports.canComplete = canComplete;
exports.expressionsOf = expressionsOf;
exports.operandsOf = operandsOf;
exports.replaceExpressions = replaceExpressions;
