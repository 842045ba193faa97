'use strict';

// The parts from which random kernels are written.

const fc = require('fast-check');

const pick = (text) => fc.constantFrom(...text.split(' '));
/** Fills a template with generated text. */
const form = (parts, ...holes) => fc.tuple(...holes).map((texts) => String.raw(parts, ...texts));
/** The first choice is what ends a deep recursion. */
const oneOf = (...choices) => fc.oneof({ maxDepth: 3, depthIdentifier: 'expression' }, ...choices);

/** One for each random kernel of a kind. */
const SEEDS = fc.sample(fc.noBias(fc.nat()), Number(process.env.CUDAJS_TEST_KERNELS ?? 2));

module.exports = { SEEDS, form, oneOf, pick };
