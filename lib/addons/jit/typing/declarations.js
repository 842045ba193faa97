'use strict';

// Brings names into scope, and gives them their first values.

const { memberOf } = require('./members');
const { refuseSyntax } = require('./syntax');
const { checkExpression, isExpression } = require('./types');

/** @import * as acorn from 'acorn' */
/** @import { Expressions } from './expressions' */
/** @import { Value } from './value' */

/** @param {acorn.AnyNode} pattern */
function namesIn(pattern) {
  const nodes = [pattern];
  for (const node of nodes) {
    if (node.type === 'AssignmentPattern') nodes.push(node.left);
    if (node.type === 'Property') nodes.push(node.value);
    if (node.type === 'ObjectPattern') for (const each of node.properties) nodes.push(each);
  }
  return nodes.filter((node) => node.type === 'Identifier');
}

/**
 * The `var` declarations of a function's body, however deep.
 * @param {acorn.BlockStatement} body
 * @returns {acorn.VariableDeclaration[]}
 */
function varsIn(body) {
  /** @type {any[]} */
  const nodes = [body];
  for (const node of nodes) {
    if (!/Statement$|^SwitchCase$/.test(node?.type)) continue;
    for (const child of Object.values(node).flat()) nodes.push(child);
  }
  return nodes.filter((node) => node?.type === 'VariableDeclaration' && node.kind === 'var');
}

/**
 * Declares a variable ahead of the code that gives it a value.
 * @param {Expressions} context
 * @param {acorn.Identifier} node
 */
function hoist({ builder, scope }, node) {
  const variable = builder.variable(node, node.name);
  variable.isAssigned = true;
  builder.emit({ kind: 'declare', variable });
  scope.bindings.set(node.name, { variable });
}

/**
 * @param {Expressions} context
 * @param {acorn.BlockStatement} body
 */
function hoistVars(context, body) {
  for (const { declarations } of varsIn(body)) {
    for (const name of declarations.flatMap(({ id }) => namesIn(id))) {
      if (!context.scope.bindings.has(name.name)) hoist(context, name);
    }
  }
}

/**
 * Has a block's own names hide the outer ones from its start.
 * @param {Expressions} context
 * @param {acorn.AnyNode[]} statements
 * @param {boolean} hoists whether their variables are declared here too
 */
function announce(context, statements, hoists = false) {
  const { builder, scope } = context;
  for (const node of statements) {
    if (node.type === 'FunctionDeclaration' && node.id) {
      const { source } = builder.frame;
      const value = /** @type {Value} */ ({ kind: 'closure', node, scope, source });
      scope.bindings.set(node.id.name, { value });
    } else if (node.type === 'VariableDeclaration' && node.kind !== 'var') {
      for (const name of node.declarations.flatMap(({ id }) => namesIn(id))) {
        if (hoists) hoist(context, name);
        else scope.bindings.set(name.name, {});
      }
    }
  }
}

/**
 * @param {Expressions} context
 * @param {acorn.Identifier} node
 * @param {Value} value
 * @param {string} kind
 */
function bindName({ builder, scope }, node, value, kind) {
  const { name } = node;
  const known = kind === 'var' ? scope.find(name) : scope.bindings.get(name);
  const binding = known ?? {};
  if (!known) scope.bindings.set(name, binding);
  if (binding.variable && (binding.variable.type || isExpression(value))) {
    builder.assign(binding.variable, checkExpression(value));
  } else if (kind === 'var' && binding.value) {
    scope.assignable(name);
  } else if (!isExpression(value)) {
    if (value.kind === 'array' && value.array.name === '') value.array.name = name;
    Object.assign(binding, { value, variable: undefined });
  } else {
    const variable = builder.variable(node, name);
    binding.value = builder.declare(variable, value);
    if (kind !== 'const') binding.variable = variable;
  }
}

/**
 * @param {Expressions} context
 * @param {acorn.AnyNode} pattern
 * @param {Value} value
 * @param {string} kind 'const', 'let' or 'var'
 */
function bind(context, pattern, value, kind) {
  const { builder } = context;
  builder.at(pattern, () => {
    if (pattern.type === 'Identifier') return bindName(context, pattern, value, kind);
    if (pattern.type === 'AssignmentPattern') {
      return bind(
        context,
        pattern.left,
        value.kind === 'nothing' ? context.value(pattern.right) : value,
        kind,
      );
    }
    if (pattern.type !== 'ObjectPattern') throw refuseSyntax(pattern);
    for (const property of pattern.properties) {
      builder.at(property, () => {
        if (property.type !== 'Property') throw refuseSyntax(property);
        const { key, computed } = property;
        const name =
          key.type === 'Literal' ? key.value : !computed && key.type === 'Identifier' && key.name;
        if (typeof name !== 'string') throw refuseSyntax({ ...key, type: 'ComputedKey' });
        bind(context, property.value, memberOf(builder, value, name), kind);
      });
    }
  });
}

/**
 * @param {Expressions} context
 * @param {acorn.VariableDeclaration} node
 */
function declare(context, node) {
  if (node.kind.includes('using')) throw refuseSyntax({ ...node, type: 'UsingDeclaration' });
  for (const { id, init } of node.declarations) {
    const value = init && context.value(init);
    if (value && (value.kind !== 'nothing' || id.type !== 'Identifier')) {
      bind(context, id, value, node.kind);
    } else if (id.type === 'Identifier' && !context.scope.find(id.name)?.variable) {
      hoist(context, id);
    }
  }
}

exports.announce = announce;
exports.bind = bind;
exports.declare = declare;
exports.hoistVars = hoistVars;
