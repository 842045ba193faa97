'use strict';

// Carries a variable's wider type on to the variables that are assigned from it. Each pass of typing
// would carry it only one assignment backwards, so a delay line would need a pass for each tap.

const { allStatements } = require('../walk');
const { SMOOTH } = require('./standard-library');
const { isFloat, isOperation, join } = require('./types');

/** @import { Expression, Statement, Variable } from '../ir' */

/** Their results are at least as wide as each number that they take. */
const CARRIERS = [
  'add subtract multiply divide remainder floatRemainder negate square pow select convert',
  'abs sign min max atan2 hypot',
  SMOOTH,
].flatMap((names) => names.split(' '));

/** @type {(value: Expression) => Variable[]} */
function sourcesOf(value) {
  if (value.type === 'boolean' || value.type === 'bigint') return [];
  if (value.kind === 'variable') return [value.variable];
  return isOperation(value, ...CARRIERS) ? value.args.flatMap(sourcesOf) : [];
}

/** @param {Statement[]} body */
function spreadTypes(body) {
  /** @type {Map<Variable, Variable[]>} */
  const targets = new Map();
  for (const statement of allStatements(body)) {
    if ((statement.kind !== 'assign' && statement.kind !== 'declare') || !statement.value) continue;
    for (const source of sourcesOf(statement.value)) {
      const known = targets.get(source) ?? [];
      targets.set(source, known);
      known.push(statement.variable);
    }
  }
  const pending = [...targets.keys()];
  for (const source of pending) {
    if (!source.type || !isFloat(source.type)) continue;
    for (const target of targets.get(source) ?? []) {
      const wider = join(target.type ?? source.type, source.type);
      if (wider !== target.type) pending.push(Object.assign(target, { type: wider }));
    }
  }
}

exports.spreadTypes = spreadTypes;
