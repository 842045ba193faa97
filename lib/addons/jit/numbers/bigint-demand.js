'use strict';

// Bigints are held in 128 bits. A result that may not fit is still right if only its low bits are
// used, as in a hash. This finds the results of which more is used.

const { contains } = require('../ranges/interval');
const { rangeOf } = require('../ranges/operations');
const { isOperation } = require('../typing/types');
const { expressionsOf, operandsOf } = require('../walk');

/** @import { Expression, Operation, Statement, Variable } from '../ir' */

const HELD_BITS = 128;
/** As a count of low bits, this is the whole value. */
const ALL = Infinity;
/** The largest float64 below 2^127. */
const MOST_HELD = 2 ** 127 - 2 ** 74;

/** The low bits of their results depend only on as many low bits of their operands. */
const MODULAR = 'add subtract multiply negate bitAnd bitOr bitXor bitNot select'.split(' ');
const GROWING = 'add subtract multiply negate divide pow shiftLeft shiftRight convert'.split(' ');

/** @param {Expression} value */
const fits = (value) => contains([-MOST_HELD, MOST_HELD], rangeOf(value));

/** @type {(value: Expression) => bigint | undefined} */
const constantIn = (value) => (value.kind === 'constant' ? BigInt(value.value) : undefined);

/** @param {bigint} value */
const bitLength = (value) => value.toString(2).length;

/**
 * The k of an operation that is `x % 2n ** k`.
 * @type {(operation: Operation) => number | undefined}
 */
function modulusBits({ op, args }) {
  const divisor = op === 'remainder' ? constantIn(args[1]) : undefined;
  const isPower = divisor !== undefined && divisor > 0n && (divisor & (divisor - 1n)) === 0n;
  return isPower ? bitLength(divisor) - 1 : undefined;
}

/**
 * The low bits of each operand that decide some low bits of an operation's result.
 * @type {(operation: Operation, bits: number) => number[]}
 */
function bitsOfOperands(operation, bits) {
  const { op, args, dtype } = operation;
  if (dtype) return [8 * dtype.bytes];
  if (op === 'asIntN' || op === 'asUintN') return [ALL, rangeOf(args[0])[1]];
  if (op === 'bitAnd') {
    const masks = args.map(constantIn).filter((mask) => mask !== undefined && mask >= 0n);
    return args.map(() => Math.min(bits, ...masks.map((mask) => bitLength(BigInt(mask ?? 0)))));
  }
  if (MODULAR.includes(op)) return args.map(() => bits);
  if (op === 'pow') return [bits, ALL];
  if (op === 'shiftLeft' || op === 'shiftRight') {
    const [least, most] = rangeOf(args[1]);
    return [bits + Math.max(op === 'shiftLeft' ? -least : most, 0), ALL];
  }
  return [bits <= (modulusBits(operation) ?? -1) ? bits : ALL, ALL];
}

/**
 * A remainder of what cannot be negative is a mask, which needs only low bits.
 * @param {Operation} operation
 */
function maskIfPossible(operation) {
  const bits = modulusBits(operation);
  if (bits === undefined || rangeOf(operation.args[0])[0] < 0) return;
  const value = 2n ** BigInt(bits) - 1n;
  operation.op = 'bitAnd';
  operation.args[1] = { kind: 'constant', type: 'bigint', value, range: rangeOf(operation) };
}

/**
 * The operations that have to be checked.
 * @param {Statement[]} statements all of a program's, with their ranges
 */
function findOverflows(statements) {
  /** @type {Set<Operation>} */
  const overflows = new Set();
  /** @type {Map<Variable, { bits: number, values: Expression[] }>} */
  const variables = new Map();
  /** @type {[value: Expression, bits: number][]} */
  const pending = [];

  for (const statement of statements) {
    const isAssignment = statement.kind === 'declare' || statement.kind === 'assign';
    if (isAssignment && statement.value?.type === 'bigint') {
      const known = variables.get(statement.variable) ?? { bits: 0, values: [] };
      variables.set(statement.variable, known);
      known.values.push(statement.value);
      pending.push([statement.value, 0]);
      continue;
    }
    const stored = statement.kind === 'store' ? statement.value : undefined;
    for (const value of expressionsOf(statement))
      pending.push([value, value === stored ? 64 : ALL]);
  }

  for (let next; (next = pending.pop());) {
    const [value, wanted] = next;
    let bits = wanted > HELD_BITS ? ALL : wanted;
    if (fits(value)) bits = Math.min(bits, HELD_BITS);
    if (value.kind === 'variable') {
      const known = variables.get(value.variable);
      if (!known || known.bits >= bits) continue;
      known.bits = bits;
      for (const assigned of known.values) pending.push([assigned, bits]);
    } else if (value.kind === 'operation' && value.type === 'bigint') {
      maskIfPossible(value);
      // C cannot take even the low bits of a float that is too large.
      const mayFail = value.op === 'convert' ? !fits(value) : bits === ALL;
      if (mayFail && isOperation(value, ...GROWING)) overflows.add(value);
      const needed = bitsOfOperands(value, bits);
      value.args.forEach((arg, i) => pending.push([arg, needed[i] ?? ALL]));
    } else {
      for (const operand of operandsOf(value)) pending.push([operand, ALL]);
    }
  }
  return overflows;
}

exports.findOverflows = findOverflows;
