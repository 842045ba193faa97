'use strict';

// Names the syntax that kernels do not have, and says what to write in its place.

const { unsupported } = require('./types');

/** @import * as acorn from 'acorn' */

/** @type {Record<string, string | undefined>} */
const ADVICE = {
  NewExpression: 'For an array, use gpu.local() or gpu.shared()',
  ForOfStatement: 'Count up to .length',
};

/** @param {acorn.Node} node */
function refuseSyntax({ type }) {
  const words = type.replace(/(?<=.)[A-Z]/g, ' $&').toLowerCase();
  return unsupported(`${/^[aeio]/.test(words) ? 'An' : 'A'} ${words}`, ADVICE[type]);
}

exports.ADVICE = ADVICE;
exports.refuseSyntax = refuseSyntax;
