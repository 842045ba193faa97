'use strict';

// Reads the subscripts of `einsum`, such as 'bij,bjk->bik'.

const { check } = require('../../../internal');
const { show } = require('../shapes');

const { checkInteger, checkString } = check;

/** @import { Shape } from '../shapes' */

/** Choosing the order of the products takes time in the cube of the number of operands. */
const MAX_OPERANDS = 32;
const MAX_LENGTH = 1024;
const TERM = /^([a-z]*)(\.\.\.)?([a-z]*)$/i;

/** @type {(count: number) => string[]} the labels of the axes that '...' stands for, counted from the last */
const unnamed = (count) => Array.from({ length: count }, (_, i) => `${count - i}`);

/**
 * @param {unknown} given
 * @param {Shape[]} shapes of the operands
 * @returns {{ inputs: string[][], output: string[] }} a label for each axis
 */
function parseSubscripts(given, shapes) {
  const text = checkString('subscripts', given);
  checkInteger('The length of subscripts', text.length, 0, MAX_LENGTH);
  checkInteger('The number of operands', shapes.length, 1, MAX_OPERANDS);
  /** @param {string} problem */
  const refuse = (problem) => new RangeError(`The subscripts '${text}' ${problem}`);
  /** @param {string} term */
  function partsOf(term) {
    const [match, before, dots, after] = TERM.exec(term) ?? [];
    if (match === undefined)
      throw refuse(`may have only letters and one '...' in a term, but have '${term}'`);
    return { before: [...before], hasDots: Boolean(dots), after: [...after] };
  }

  const [left, right, extra] = text.replace(/\s/g, '').split('->');
  if (extra !== undefined) throw refuse("have more than one '->'");
  const terms = left.split(',');
  if (terms.length !== shapes.length)
    throw refuse(`have ${terms.length} terms, but the operands number ${shapes.length}`);
  let widest = 0;
  const inputs = terms.map((term, i) => {
    const { before, hasDots, after } = partsOf(term);
    const rest = shapes[i].length - before.length - after.length;
    if (rest < 0 || (rest > 0 && !hasDots))
      throw refuse(`have '${term}' for the shape ${show(shapes[i])}`);
    widest = Math.max(widest, rest);
    return [...before, ...unnamed(rest), ...after];
  });

  const all = inputs.flat();
  if (right === undefined) {
    const once = all.filter(
      (label) => /\D/.test(label) && all.indexOf(label) === all.lastIndexOf(label),
    );
    return { inputs, output: [...unnamed(widest), ...once.sort()] };
  }
  const { before, hasDots, after } = partsOf(right);
  if (widest > 0 && !hasDots) throw refuse("need '...' in the result too");
  const output = [...before, ...unnamed(widest), ...after];
  const wrong = output.find((label, i) => !all.includes(label) || output.indexOf(label) < i);
  if (wrong)
    throw refuse(`have '${wrong}' in the result ${all.includes(wrong) ? 'twice' : 'alone'}`);
  return { inputs, output };
}

exports.parseSubscripts = parseSubscripts;
