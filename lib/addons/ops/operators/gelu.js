'use strict';

// GELU and its gradient. Each is two operators, and the option `approximate` chooses between them.

const { check } = require('../../../internal');
const { elementwise } = require('./arithmetic');

const { checkChoice, checkOptions } = check;

/**
 * @param {string} suffix of the names in kernels/functions.cuh
 * @param {string} parameters their names, with spaces between
 * @param {'real' | 'gradient'} kind
 * @returns {import('../planning/operator').Operator}
 */
function approximable(suffix, parameters, kind) {
  const forms = {
    none: elementwise(`Gelu${suffix}`, parameters, kind),
    tanh: elementwise(`GeluTanh${suffix}`, parameters, kind),
  };
  const arity = parameters.split(' ').length;
  const known = ['out', 'stream', 'approximate', ...(kind === 'gradient' ? ['accumulate'] : [])];
  return (...args) => {
    const options = checkOptions(args[arity], known);
    if (!('approximate' in options)) return forms.none(...args);
    const { approximate = 'none', ...others } = options;
    return checkChoice('approximate', approximate, forms)(...args.with(arity, others));
  };
}

exports.gelu = approximable('', 'x', 'real');
exports.geluBackward = approximable('Backward', 'grad x', 'gradient');
