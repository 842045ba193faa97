'use strict';

const { isAnyArrayBuffer } = require('node:util').types;

/** @type {(x: any) => boolean} */
const isFunction = (x) => typeof x === 'function';
/** @type {(x: any) => boolean} */
const isNumber = (x) => typeof x === 'number';
/** @type {(x: any) => boolean} */
const isObject = (x) => Object(x) === x;

/** @type {Record<string, (x: any) => boolean>} */
const predicates = {
  isArrayBufferLike: isAnyArrayBuffer,
  // Device arrays count too.
  isArrayBufferView: (x) =>
    ArrayBuffer.isView(x) ||
    (isObject(x) && isObject(x.buffer) && isNumber(x.byteOffset) && isNumber(x.byteLength)),
  isArrayLike: (x) => isObject(x) && isNumber(x.length),
  isAsyncIterable: (x) => isObject(x) && isFunction(x[Symbol.asyncIterator]),
  isBigInt: (x) => typeof x === 'bigint',
  isBoolean: (x) => typeof x === 'boolean',
  isFunction,
  isIterable: (x) => isObject(x) && isFunction(x[Symbol.iterator]),
  isIteratorResult: (x) => isObject(x) && 'done' in x && 'value' in x,
  isMemoryLike: (x) => isObject(x) && 'ptr' in x && isNumber(x.byteLength),
  isNumber,
  isObject,
  isPromise: (x) => isObject(x) && isFunction(x.then),
};

/** @typedef {number | bigint} Numeric */

/**
 * Those that are exact on integers stay in bigints, where a number would lose digits.
 * @type {Record<string, (...values: bigint[]) => bigint>}
 */
const EXACT = {
  abs: (x) => (x < 0n ? -x : x),
  ceil: (x) => x,
  floor: (x) => x,
  round: (x) => x,
  max: (...values) => values.reduce((a, b) => (a > b ? a : b)),
  min: (...values) => values.reduce((a, b) => (a < b ? a : b)),
  pow: (x, y) => x ** y,
};
const INEXACT = ['acos', 'asin', 'atan', 'atan2', 'cos', 'exp', 'log', 'sin', 'sqrt', 'tan'];

/** @param {string} name */
function mathFunction(name) {
  /** @type {(...values: number[]) => number} */
  const onNumbers = Reflect.get(Math, name);
  return (/** @type {Numeric[]} */ ...values) => {
    if (typeof values[0] !== 'bigint') return onNumbers(...values.map(Number));
    return (
      EXACT[name]?.(...values.map(BigInt)) ?? BigInt(Math.trunc(onNumbers(...values.map(Number))))
    );
  };
}

exports.math = Object.freeze(
  Object.fromEntries([...Object.keys(EXACT), ...INEXACT].map((name) => [name, mathFunction(name)])),
);
exports.predicates = predicates;
