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
 * @param {Statement[]} statements
 * @returns {Generator<Statement>}
 */
function* allStatements(statements) {
  for (const statement of statements) {
    yield statement;
    for (const body of bodiesOf(statement)) yield* allStatements(body);
  }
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

/**
 * @param {Expression} expression
 * @returns {Generator<Expression>}
 */
function* allParts(expression) {
  yield expression;
  if (expression.kind === 'load') yield* allParts(expression.access.index);
  if (expression.kind === 'operation') for (const arg of expression.args) yield* allParts(arg);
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
