'use strict';

// A tensor's values as nested arrays.

const { show, sizeOf } = require('./shapes');

/** @import { Shape } from './shapes' */

/** Many more would exhaust JavaScript's heap, which ends the process. */
const MAX_ENTRIES = 2 ** 25;

/** @param {Shape} shape */
function checkListable(shape) {
  let entries = 0;
  for (let rank = 1; rank <= shape.length; rank++) entries += sizeOf(shape.slice(0, rank));
  if (entries <= MAX_ENTRIES) return;
  throw new RangeError(
    `A list must have at most ${MAX_ENTRIES} values and inner lists, but the shape ` +
      `${show(shape)} needs ${entries}. Use toArray()`,
  );
}

/**
 * @template T
 * @param {ArrayLike<T>} values in C order
 * @param {Shape} shape
 * @returns {T | unknown[]}
 */
function nested(values, shape) {
  let next = 0;
  /** @type {(axis: number) => T | unknown[]} */
  function take(axis) {
    if (axis === shape.length) return values[next++];
    const list = new Array(shape[axis]);
    for (let i = 0; i < list.length; i++) list[i] = take(axis + 1);
    return list;
  }
  return take(0);
}

exports.checkListable = checkListable;
exports.nested = nested;
