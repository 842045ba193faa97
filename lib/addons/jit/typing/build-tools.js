'use strict';

// Recognises what build tools add to a function's text.

/** @import { AnyNode, CallExpression, UpdateExpression } from 'acorn' */
/** @import { Scope } from './scope' */

/**
 * One of Istanbul's counters, such as `cov_1x2y().s[3]++`.
 * @param {UpdateExpression} node
 * @param {Scope} scope
 */
function isCoverageCounter(node, scope) {
  /** @type {AnyNode} */
  let root = node.argument;
  while (root.type === 'MemberExpression') root = root.object;
  if (root.type === 'CallExpression') root = root.callee;
  return (
    root !== node.argument &&
    root.type === 'Identifier' &&
    /^cov_\w+$/.test(root.name) &&
    !scope.find(root.name)
  );
}

/**
 * What esbuild's `__name(fn, 'name')` wraps. A minifier renames the call, so it goes by its form.
 * @param {CallExpression} node
 * @param {Scope} scope
 */
function namedFunctionIn({ callee, arguments: [fn, name, ...rest] }, scope) {
  const isFunction =
    fn?.type === 'Identifier'
      ? scope.find(fn.name)?.value?.kind === 'closure'
      : /Function/.test(fn?.type);
  const isNaming =
    callee.type === 'Identifier' &&
    !scope.find(callee.name) &&
    name?.type === 'Literal' &&
    typeof name.value === 'string';
  return isFunction && isNaming && rest.length === 0 ? fn : undefined;
}

exports.isCoverageCounter = isCoverageCounter;
exports.namedFunctionIn = namedFunctionIn;
