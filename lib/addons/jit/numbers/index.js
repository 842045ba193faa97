'use strict';

// Typing takes integers and bigints to be of any size, as JavaScript's are. This fits them to what
// a GPU has, without changing any result.

const { findRanges } = require('../ranges');
const { checkBigInts } = require('./bigint-checks');
const { holdIntegers } = require('./integers');

/** @import { Program, Range, Variable } from '../ir' */
/** @import { Definition } from '../typing/definition' */

/**
 * @param {Program} program it is changed in place
 * @param {Definition} definition
 * @param {Map<Variable, Range>} [given] the ranges of variables that it does not declare
 */
function fitNumbers(program, { source, boundsCheck }, given = new Map()) {
  findRanges(program, given);
  holdIntegers(program, boundsCheck);
  if (boundsCheck) checkBigInts(program, { source, node: source.node });
  return program;
}

exports.fitNumbers = fitNumbers;
