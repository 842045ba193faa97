'use strict';

// Recognises the updates of an element whose order does not matter.

const { isOperation } = require('../typing/types');

/** @import { DType } from '../../../internal' */
/** @import { Expression } from '../ir' */

/** @type {Record<string, string | undefined>} */
const FAMILIES = {
  add: 'add',
  subtract: 'add',
  multiply: 'multiply',
  min: 'min',
  max: 'max',
  bitAnd: 'bitAnd',
  bitOr: 'bitOr',
  bitXor: 'bitXor',
};

/** @type {(expression: Expression) => boolean} */
const isWhole = (expression) =>
  expression.type === 'integer' ||
  (expression.kind === 'constant' && Number.isInteger(expression.value)) ||
  (isOperation(expression, 'convert', 'add', 'subtract', 'multiply', 'negate') &&
    expression.args.every(isWhole));

/**
 * Looks past the conversions that the store would make anyway.
 * @type {(expression: Expression, dtype: DType) => Expression}
 */
function unconverted(expression, dtype) {
  const { isPart, definition } = expression.kind === 'variable' ? expression.variable : {};
  if (isPart && definition) return unconverted(definition, dtype);
  if (expression.kind !== 'operation') return expression;
  const { op, args, type } = expression;
  const isHarmless =
    (op === 'convert' && type !== 'bigint') ||
    expression.dtype === dtype ||
    (op === 'toInt32' && (expression.isWhole || isWhole(args[0])));
  return isHarmless ? unconverted(args[0], dtype) : expression;
}

/**
 * @param {Expression} stored
 * @param {DType} dtype
 * @param {(expression: Expression) => boolean} isOldValue
 * @returns {{ family: string, old: Expression } | undefined}
 */
function accumulationIn(stored, dtype, isOldValue) {
  const value = unconverted(stored, dtype);
  const family = value.kind === 'operation' ? FAMILIES[value.op] : undefined;
  if (!family || value.kind !== 'operation') return undefined;
  // Clamping after each step depends on their order.
  if (dtype.name === 'uint8clamped' && family !== 'min' && family !== 'max') return undefined;
  const terms = [value];
  for (const { op, args } of terms) {
    for (const arg of op === 'subtract' ? [args[0]] : args) {
      const term = unconverted(arg, dtype);
      if (isOldValue(term)) return { family, old: term };
      if (term.kind === 'operation' && FAMILIES[term.op] === family) terms.push(term);
    }
  }
  return undefined;
}

exports.accumulationIn = accumulationIn;
