'use strict';

// Makes the functions and objects that the compiler itself supplies.

/** @import { Builder } from './builder' */
/** @import { Builtin, Namespace, Value } from './value' */

/** @type {(name: string, arity: Builtin['arity'], call: Builtin['call']) => Builtin} */
const builtin = (name, arity, call) => ({ kind: 'builtin', name, arity, call });

/**
 * @param {string} names with spaces between
 * @param {number} count of the arguments of each
 * @param {(name: string, builder: Builder, args: Value[]) => Value} call
 */
const builtins = (names, count, call) =>
  Object.fromEntries(
    names
      .split(' ')
      .map((name) => [
        name,
        builtin(name, [count, count], (builder, args) => call(name, builder, args)),
      ]),
  );

/** @type {(name: string, members: Namespace['members']) => Namespace} */
const namespace = (name, members) => ({ kind: 'namespace', name, members });

exports.builtin = builtin;
exports.builtins = builtins;
exports.namespace = namespace;
