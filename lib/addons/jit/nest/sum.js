'use strict';

// Sums of loops times whole numbers, from which a nest's C indices are made.

/** @import { Affine } from './affine' */
/** @import { Loop } from './schedule' */
/** @typedef {[loop: Loop, times: number]} Term */

/** @type {(affine: Affine, loops: Loop[]) => Term[]} */
const termsOf = ({ steps }, loops) => loops.map((loop) => [loop, steps[loop.axis] * loop.stride]);

/** @type {(loops: Loop[]) => Term[]} */
const strided = (loops) => loops.map((loop) => [loop, loop.stride]);

/** @type {(terms: Term[], pick?: (a: number, b: number) => number) => number} the most, or with Math.min the least */
const reach = (terms, pick = Math.max) =>
  terms.reduce((sum, [loop, times]) => sum + pick(times * (loop.extent - 1), 0), 0);

/** @param {{ extent: number }[]} loops */
const countOf = (loops) => loops.reduce((product, { extent }) => product * extent, 1);

/**
 * The strides of a dense array whose last axis is the fastest.
 * @param {{ extent: number }[]} axes
 */
const packedStrides = (axes) => axes.map((_, i) => countOf(axes.slice(i + 1)));

/**
 * @param {[text: string, times: number][]} parts
 * @param {number} offset
 */
function sumText(parts, offset = 0) {
  const products = parts
    .filter(([, times]) => times !== 0)
    .map(
      ([text, times]) =>
        ` ${times < 0 ? '-' : '+'} ${text}${Math.abs(times) === 1 ? '' : ` * ${Math.abs(times)}`}`,
    );
  const text = products.join('') + (offset ? ` ${offset < 0 ? '-' : '+'} ${Math.abs(offset)}` : '');
  return text.replace(/^ \+ /, '').replace(/^ - /, '-') || '0';
}

/**
 * The digits of a number, one for each axis, with the last the fastest.
 * @param {string} number
 * @param {{ extent: number }[]} axes
 */
const digitsOf = (number, axes) =>
  packedStrides(axes).map(
    (stride, i) =>
      `${number}${stride > 1 ? ` / ${stride}` : ''}${i > 0 ? ` % ${axes[i].extent}` : ''}`,
  );

exports.countOf = countOf;
exports.digitsOf = digitsOf;
exports.packedStrides = packedStrides;
exports.reach = reach;
exports.strided = strided;
exports.sumText = sumText;
exports.termsOf = termsOf;
