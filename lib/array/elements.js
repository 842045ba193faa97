'use strict';

// An array's elements one at a time: `array[i]`, `at` and iteration.

const { findView } = require('../memory/operand');

/** @import { View } from '../memory/view' */

const ITERATION_CHUNK_BYTES = 2 ** 16;

/** @type {(view: View, index: number) => boolean} */
const hasIndex = (view, index) => Number.isInteger(index) && index >= 0 && index < view.length;

/** @type {(view: View, index: number) => unknown} */
function elementAt(view, index) {
  view.liveId();
  return hasIndex(view, index) ? view.getElement(index) : undefined;
}

/**
 * Reads ahead in chunks, and reads again after any write through the library.
 * @param {View} view
 */
function* iterate(view) {
  const chunkLength = ITERATION_CHUNK_BYTES / view.type.bytes;
  for (let next = 0, ahead = chunkLength; next < view.length;) {
    const chunk = view.part(next, Math.min(ahead, view.length - next)).read();
    const { version } = view.storage;
    let used = 0;
    while (used < chunk.length && version === view.storage.version) {
      yield chunk[used++];
      view.liveId();
    }
    next += used;
    // A loop that writes at every step should not read a whole chunk for each.
    ahead = Math.min(2 * used, chunkLength);
  }
}

/**
 * The number that a property key spells, if it is one that a typed array takes as an index.
 * @param {string | symbol} key
 */
function indexOfKey(key) {
  if (typeof key !== 'string') return undefined;
  const index = +key;
  if (`${index}` === key) return index;
  return key === '-0' ? NaN : undefined;
}

/** @type {ProxyHandler<object>} */
const indexing = {
  get(base, key, receiver) {
    const index = indexOfKey(key);
    const view = findView(receiver);
    return view && index !== undefined ? elementAt(view, index) : Reflect.get(base, key, receiver);
  },
  set(base, key, value, receiver) {
    const index = indexOfKey(key);
    const view = findView(receiver);
    if (!view || index === undefined) return Reflect.set(base, key, value, receiver);
    view.liveId();
    if (hasIndex(view, index)) view.part(index, 1).fill(value);
    // A typed array converts the value, and so may throw, even where the index is out of range.
    else view.type.encodeOne(value);
    return true;
  },
};

/**
 * Gives a class `array[i]`, by putting a proxy into its prototype chain. A proxy there sees only the
 * keys that the class lacks, and so does not slow the making of an array. The members that the class
 * inherits are copied in front of the proxy, so that they stay quick too.
 * @template {Function} T
 * @param {T} Class
 */
function withIndexing(Class) {
  const inherited = Object.getPrototypeOf(Class.prototype);
  Object.defineProperties(Class.prototype, Object.getOwnPropertyDescriptors(inherited));
  Object.setPrototypeOf(Class.prototype, new Proxy(Object.create(inherited), indexing));
  return Class;
}

exports.elementAt = elementAt;
exports.iterate = iterate;
exports.withIndexing = withIndexing;
