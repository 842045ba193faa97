'use strict';

// Reads the arrays, buffers and host data that methods take as arguments.

const { isAnyArrayBuffer } = require('node:util').types;
const { Resource } = require('../native/lifetime');
const { isMemoryLike, isObject, typeError } = require('../util/check');
const { DTYPES, isHostArray } = require('../util/dtype');
const { toInteger } = require('../util/range');
const { arrayOf } = require('./array-protocol');
const { findStorage } = require('./buffer');
const { viewForeign } = require('./foreign');
const { View } = require('./view');

/** @import { DType, HostArray } from '../util/dtype' */

/** @type {(value: unknown) => View | undefined} */
let findView;

/** The base of CUDAArray. It is apart so that other classes can read an array's View. */
class ViewHolder extends Resource {
  #view;

  /** @param {View} view */
  constructor(view) {
    super(view.lifetime);
    if (view.lifetime !== view.storage.lifetime) view.lifetime.parent = view.storage.lifetime;
    this.#view = view;
  }

  static {
    findView = (value) => (isObject(value) && #view in value ? value.#view : undefined);
  }
}

/**
 * @param {unknown} array
 * @returns {View}
 */
function viewOf(array, name = 'this') {
  const view = findView(array);
  if (!view) throw typeError(name, 'a CUDAArray', array);
  return view;
}

/**
 * The view of an array, or of the one that an argument stands for.
 * @param {unknown} value
 * @param {string} name
 */
function findArrayOperand(value, name) {
  return findView(value) ?? findView(arrayOf(value, name));
}

/**
 * The storage of a CUDABuffer or of foreign memory.
 * @param {unknown} value
 */
function findAnyStorage(value) {
  return findStorage(value) ?? (isMemoryLike(value) ? viewForeign(value) : undefined);
}

/**
 * An array's view, or a whole buffer seen as `type`.
 * @param {unknown} value
 * @param {DType} [type]
 */
function findGpuOperand(value, type = DTYPES.uint8, name = 'An argument') {
  const view = findArrayOperand(value, name);
  if (view || isHostArray(value)) return view;
  const storage = findAnyStorage(value);
  return storage && View.over(storage, type, 0, undefined, storage.lifetime);
}

/**
 * The other side of copyFrom or copyInto. A buffer of any kind is seen as `type`.
 * @param {string} name
 * @param {unknown} value
 * @param {DType} type
 * @returns {View | HostArray | any[]}
 */
function checkCopyOperand(name, value, type) {
  if (isHostArray(value) || Array.isArray(value)) return value;
  const view = findGpuOperand(value, type, name);
  if (view) return view;
  if (isAnyArrayBuffer(value)) return new type.Stored(value);
  throw typeError(name, 'a CUDAArray, a typed array, an Array or a buffer', value);
}

/**
 * The length of an array-like, as the language reads it.
 * @param {{ length?: unknown }} source
 */
function lengthOf(source) {
  return Math.min(Math.max(toInteger(source.length), 0), Number.MAX_SAFE_INTEGER);
}

exports.ViewHolder = ViewHolder;
exports.checkCopyOperand = checkCopyOperand;
exports.findAnyStorage = findAnyStorage;
exports.findArrayOperand = findArrayOperand;
exports.findGpuOperand = findGpuOperand;
exports.findView = findView;
exports.lengthOf = lengthOf;
exports.viewOf = viewOf;
