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
  if (expression.kind !== 'operation') return expression;
  const { op, args, type } = expression;
  const isHarmless =
    (op === 'convert' && type !== 'bigint') ||
    expression.dtype === dtype ||
    (op === 'toInt32' && isWhole(args[0]));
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
  for (const arg of value.op === 'subtract' ? [value.args[0]] : value.args) {
    const old = unconverted(arg, dtype);
    /** @type {ReturnType<typeof accumulationIn>} */
    const found = isOldValue(old) ? { family, old } : accumulationIn(old, dtype, isOldValue);
    if (found?.family === family) return found;
  }
  return undefined;
}

exports.accumulationIn = accumulationIn;
