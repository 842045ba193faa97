'use strict';

// Arguments and results are trees: arrays, Maps and plain objects, with anything else as a leaf.

const { isMap } = require('node:util').types;
const { check } = require('../../../internal');

const { isObject, isPlainObject } = check;

/** Limits that end the walk of a circle, or of a vast array with nothing in it. */
const [MAX_DEPTH, MAX_MEMBERS] = [32, 2 ** 17];

/**
 * Whether its properties, inherited ones included, are all there is to it.
 * @param {unknown} value
 * @returns {value is Record<string, unknown>}
 */
const isRecord = (value) =>
  isObject(value) && (value.constructor === Object || isPlainObject(value));

/** @param {unknown} value */
const isBranch = (value) => Array.isArray(value) || isRecord(value) || isMap(value);

const tooLargeError = () =>
  new RangeError(
    `Arguments and results must have at most ${MAX_MEMBERS} members, nested at most ${MAX_DEPTH} deep`,
  );

/**
 * A copy of a tree, with each leaf replaced.
 * @param {unknown} tree
 * @param {(leaf: unknown) => unknown} replace
 * @returns {any}
 */
function mapTree(tree, replace) {
  let members = 0;
  /** @type {(value: unknown, depth: number) => unknown} */
  function visit(value, depth) {
    if (++members > MAX_MEMBERS || depth > MAX_DEPTH) throw tooLargeError();
    if (Array.isArray(value)) {
      const copy = [];
      for (let i = 0; i < value.length; i++) copy.push(visit(value[i], depth + 1));
      return copy;
    }
    if (isRecord(value)) {
      const entries = [];
      for (const key in value) entries.push([key, visit(value[key], depth + 1)]);
      return Object.fromEntries(entries);
    }
    if (!isMap(value)) return replace(value);
    return new Map(Array.from(value, ([key, member]) => [key, visit(member, depth + 1)]));
  }
  return visit(tree, 0);
}

exports.MAX_DEPTH = MAX_DEPTH;
exports.MAX_MEMBERS = MAX_MEMBERS;
exports.isBranch = isBranch;
exports.isRecord = isRecord;
exports.mapTree = mapTree;
exports.tooLargeError = tooLargeError;
