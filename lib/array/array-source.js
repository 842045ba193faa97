'use strict';

// The forms of CUDAArray's constructor.

const { isAnyArrayBuffer } = require('node:util').types;
const { arrayOf } = require('../memory/array-protocol');
const { checkAllocation } = require('../memory/buffer');
const { allocateForArray } = require('../memory/memory');
const { findAnyStorage, findArrayOperand, lengthOf } = require('../memory/operand');
const { disposingOnError } = require('../memory/storage');
const { View } = require('../memory/view');
const { checkInteger, isArrowVector, isObject, splitOptions, typeError } = require('../util/check');
const { isHostArray } = require('../util/dtype');
const { toIndex } = require('../util/range');

/** @import { DType } from '../util/dtype' */

const MAX_LIST_LENGTH = 2 ** 32 - 1;
const [ARROW_INT, ARROW_FLOAT, ARROW_HALF] = [2, 3, 0];

/**
 * A view that owns new memory, with whatever contents that had before.
 * @param {DType} type
 * @param {number} length
 * @param {unknown} options
 * @param {number} [usualDevice]
 */
function allocateView(type, length, options, usualDevice) {
  const storage = allocateForArray(length, type.bytes, checkAllocation(options, usualDevice));
  return new View(storage, type, 0, length, storage.lifetime);
}

/**
 * @param {DType} type
 * @param {number} length
 * @param {unknown} options
 * @param {(view: View) => void} initialize
 */
function initializedView(type, length, options, initialize) {
  const view = allocateView(type, length, options);
  disposingOnError(view, () => initialize(view));
  return view;
}

/**
 * Whether an Arrow vector's typed array has the very values that iterating it would give.
 * @param {{ length: number, nullCount: number, type: any }} vector
 */
const isPlainVector = ({ length, nullCount, type: { typeId, precision } }) =>
  length > 0 &&
  nullCount === 0 &&
  (typeId === ARROW_INT || (typeId === ARROW_FLOAT && precision !== ARROW_HALF));

/**
 * What a constructor or `from` copies: an iterable's values, or else the array-like itself.
 * @param {any} source
 * @returns {View | ArrayLike<any>}
 */
function valuesOf(source) {
  if (isHostArray(source) || Array.isArray(source)) return source;
  const view = findArrayOperand(source, 'source');
  if (view || source[Symbol.iterator] == null) return view ?? source;
  return isArrowVector(source) && isPlainVector(source)
    ? source.toArray()
    : [.../** @type {any} */ (source)];
}

/**
 * What `from` copies when it has a mapping function. The results are gathered in a plain array.
 * @param {unknown} given
 * @param {(value: unknown, index: number) => unknown} map
 * @param {unknown} thisArg
 */
function mappedValues(given, map, thisArg) {
  const source = arrayOf(given, 'source');
  if (source[Symbol.iterator] == null) {
    checkInteger('source.length', lengthOf(source), 0, MAX_LIST_LENGTH);
  }
  return Array.from(source, map, thisArg);
}

/**
 * @param {DType} type
 * @param {View | ArrayLike<any>} values
 * @param {unknown} options
 */
function copiedView(type, values, options) {
  return initializedView(type, lengthOf(values), options, (view) => view.write(values));
}

/**
 * @param {DType} type
 * @param {unknown} source
 * @param {unknown[]} rest
 */
function viewFromArguments(type, source, ...rest) {
  const storage = isHostArray(source) ? undefined : findAnyStorage(source);
  const takesIndices = storage || isAnyArrayBuffer(source);
  const [[byteOffset, length], options] = splitOptions(rest, takesIndices ? 2 : 0);
  if (isAnyArrayBuffer(source)) {
    const stored = new type.Stored(source, byteOffset, length);
    return initializedView(type, stored.length, options, (view) => view.transfer(true, stored));
  }
  if (storage) {
    if (options) throw new TypeError('A view of a buffer allocates nothing, and takes no options');
    return View.over(storage, type, byteOffset, length);
  }
  if (byteOffset !== undefined) throw typeError('options', 'a plain object', byteOffset);
  if (isObject(source) || typeof source === 'function') {
    return copiedView(type, valuesOf(source), options);
  }
  const zero = type.isBigInt ? 0n : 0;
  return initializedView(type, toIndex('length', source), options, (view) => view.fill(zero));
}

exports.allocateView = allocateView;
exports.copiedView = copiedView;
exports.mappedValues = mappedValues;
exports.valuesOf = valuesOf;
exports.viewFromArguments = viewFromArguments;
