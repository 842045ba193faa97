'use strict';

// The properties and elements of what exists only while compiling.

const { DTYPES } = require('../../../internal');
const { Refusal, constant, describeValue, join, lengthOf, typeOfPrimitive } = require('./types');

/** @import { AnyNode } from 'acorn' */
/** @import { ArrayInfo } from '../ir' */
/** @import { Builder } from './builder' */
/** @import { Scope } from './scope' */
/** @import { Value } from './value' */

const MAX_TABLE_LENGTH = 2 ** 16;

/** @type {(builder: Builder, object: Value, name: string) => Value} */
function memberOf(builder, object, name) {
  if (object.kind === 'namespace' || (object.kind === 'builtin' && object.members)) {
    const { members = {} } = object;
    const member = Object.hasOwn(members, name) ? members[name] : undefined;
    if (member) return typeof member === 'function' ? member(builder) : member;
    throw new Refusal(
      `${object.name} has no '${name}' on the GPU. It has: ${Object.keys(members).join(', ')}`,
    );
  }
  if (object.kind === 'list' && name === 'length') return constant(object.values.length);
  if (object.kind === 'array' && name === 'length') return lengthOf(object.array);
  if (object.kind === 'array' && name === 'dtype')
    return { kind: 'text', text: object.array.dtype.name };
  throw new Refusal(`On the GPU, ${describeValue(object)} has no '${name}'`);
}

/**
 * A list of constants becomes a table once it is indexed by a variable.
 * @type {(builder: Builder, value: Value) => ArrayInfo}
 */
function arrayOf(builder, value) {
  if (value.kind === 'array') return value.array;
  if (value.kind !== 'list')
    throw new Refusal(`An array is needed, but this is ${describeValue(value)}`);
  const { values } = value;
  const known = builder.tables.get(values);
  if (known) return known;
  if (values.length < 1 || values.length > MAX_TABLE_LENGTH) {
    throw new Refusal(
      `An array of constants must have 1 to ${MAX_TABLE_LENGTH} elements`,
      RangeError,
    );
  }
  const type = values.map(typeOfPrimitive).reduce(join);
  const { int32, uint32, int64, uint64, float64 } = DTYPES;
  const dtype = (type === 'bigint' ? [int64, uint64] : [int32, uint32, float64]).find((candidate) =>
    values.every((item) => Object.is(candidate.encodeOne(item)[0], item)),
  );
  if (!dtype)
    throw new Refusal('An array of constants must hold numbers, or bigints of one 64-bit type');
  /** @type {ArrayInfo} */
  const array = {
    name: 'constants',
    dtype,
    space: 'table',
    length: values.length,
    values,
    isWritten: false,
  };
  builder.arrays.push(array);
  builder.tables.set(values, array);
  return array;
}

/**
 * The dtype that a class such as Float32Buffer or Float32Array stands for. Build tools turn an
 * imported one into a member of something that is captured.
 * @param {AnyNode} node
 * @param {Scope} scope
 * @returns {Value | undefined}
 */
function typeNamedBy(node, scope) {
  const [root, last] =
    node.type === 'MemberExpression' && !node.computed
      ? [node.object, node.property]
      : [node, node];
  if (root.type !== 'Identifier' || last.type !== 'Identifier' || scope.find(root.name))
    return undefined;
  const text = /^(?:Big)?(\w+)(?:Buffer|Array)$/.exec(last.name)?.[1].toLowerCase();
  return text && Object.hasOwn(DTYPES, text) ? { kind: 'text', text } : undefined;
}

exports.arrayOf = arrayOf;
exports.memberOf = memberOf;
exports.typeNamedBy = typeNamedBy;
