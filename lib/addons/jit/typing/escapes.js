'use strict';

// A function can leave its block through a `var` or a later `case`. The variables that it captured
// end with that block in C, so a call from outside is refused.

const { allParts, bodiesOf, expressionsOf } = require('../walk');

/** @import { Program, Statement, Variable } from '../ir' */

/**
 * @param {Statement[]} statements
 * @param {Set<Variable>} ended those whose block has ended, to which these statements' are added
 * @returns {Variable | undefined} one that is used after its end
 */
function findUseAfterEnd(statements, ended) {
  const own = [];
  for (const statement of statements) {
    if (statement.kind === 'declare') own.push(statement.variable);
    if (statement.kind === 'perform' && statement.result) own.push(statement.result);
    if (statement.kind === 'assign' && ended.has(statement.variable)) return statement.variable;
    for (const part of expressionsOf(statement).flatMap(allParts)) {
      if (part.kind === 'variable' && ended.has(part.variable)) return part.variable;
    }
    for (const body of bodiesOf(statement)) {
      const found = findUseAfterEnd(body, ended);
      if (found) return found;
    }
  }
  for (const variable of own) ended.add(variable);
  return undefined;
}

/** @type {(program: Program) => Variable | undefined} */
const escapedVariableIn = ({ body }) => findUseAfterEnd(body, new Set());

exports.escapedVariableIn = escapedVariableIn;
