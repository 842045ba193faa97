'use strict';

// Element types, and the conversion of host values to and from their bytes.

const { isTypedArray } = require('node:util').types;
const { checkChoice, typeError } = require('./check');
const { bfloat16, float16 } = require('./float16');

/** @import { Codec } from './float16' */

/**
 * Any typed array. Its elements are numbers or bigints, which only run time can tell.
 * @typedef {ArrayBufferView & { length: number, [index: number]: any,
 *   set(source: ArrayLike<any>, offset?: number): void, at(index: number): any,
 *   subarray(begin?: number, end?: number): HostArray }} HostArray
 */
/**
 * @typedef {{ name: string, BYTES_PER_ELEMENT: number, new (length: number): HostArray,
 *   new (buffer: any, byteOffset?: any, length?: any): HostArray }} HostArrayClass
 */

const nameOfTypedArray = /** @type {(this: unknown) => string | undefined} */ (
  Object.getOwnPropertyDescriptor(Object.getPrototypeOf(Int8Array.prototype), Symbol.toStringTag)
    ?.get
);

/** @type {(value: unknown) => value is HostArray} */
const isHostArray = /** @type {any} */ (isTypedArray);

/** @param {HostArray} array */
const holdsBigInts = (array) => nameOfTypedArray.call(array)?.startsWith('Big') === true;

class DType {
  /**
   * @param {string} name
   * @param {string} cName how generated CUDA C spells it
   * @param {HostArrayClass} TypedArray what its values are read back as
   * @param {Codec} [codec] for a type that no typed array stores
   */
  constructor(name, cName, TypedArray, codec) {
    this.name = name;
    this.cName = cName;
    this.TypedArray = TypedArray;
    this.codec = codec;
    /** The typed array with the same bytes as the device's. */
    this.Stored = /** @type {HostArrayClass} */ (codec ? Uint16Array : TypedArray);
    this.bytes = this.Stored.BYTES_PER_ELEMENT;
    this.isFloat = name.includes('float');
    this.isUnsigned = name.startsWith('u');
    this.isBigInt = TypedArray.name.startsWith('Big');
    this.storedName = codec === float16 ? 'Float16Array' : codec ? '' : TypedArray.name;
    // With a buffer of its own, so that the addon can take its address without moving it.
    this.element = new this.Stored(new ArrayBuffer(this.bytes));
  }

  /**
   * The same bytes, if a host array already has this type's layout.
   * @param {unknown} array
   * @returns {HostArray | undefined}
   */
  asStored(array) {
    if (!isHostArray(array) || nameOfTypedArray.call(array) !== this.storedName) return undefined;
    return this.codec ? new this.Stored(array.buffer, array.byteOffset, array.length) : array;
  }

  /**
   * Converts one value, into a scratch element that the next call reuses.
   * @param {any} value
   */
  encodeOne(value) {
    this.element[0] = this.codec ? this.codec.encode(+value) : value;
    return this.element;
  }

  /** @param {any} stored */
  decodeOne(stored) {
    return this.codec ? this.codec.decode(stored) : stored;
  }

  /**
   * Converts `source[shift + i]` into `stored[i]`, for `i` from `begin` to `end`.
   * @param {HostArray} stored
   * @param {ArrayLike<any>} source
   * @param {number} shift
   */
  encode(stored, source, shift, begin = 0, end = stored.length) {
    const { codec } = this;
    if (isHostArray(source)) checkStillThere(source, shift + end);
    if (codec) {
      for (let i = begin; i < end; i++) stored[i] = codec.encode(+source[shift + i]);
    } else if (isHostArray(source)) {
      stored.set(source.subarray(shift + begin, shift + end), begin);
    } else {
      for (let i = begin; i < end; i++) stored[i] = source[shift + i];
    }
  }

  /**
   * Converts `stored[i]` into `target[shift + i]`, for `i` from `begin` to `end`.
   * @param {HostArray} stored
   * @param {HostArray | any[]} target
   * @param {number} shift
   */
  decode(stored, target, shift, begin = 0, end = stored.length) {
    if (isHostArray(target)) checkStillThere(target, shift + end);
    if (!this.codec && isHostArray(target)) {
      target.set(stored.subarray(begin, end), shift + begin);
    } else {
      for (let i = begin; i < end; i++) target[shift + i] = this.decodeOne(stored[i]);
    }
  }

  /**
   * Throws unless values can pass between this type and the other array or type.
   * @param {unknown} other
   */
  checkContent(other) {
    if (!(other instanceof DType) && !isHostArray(other)) return;
    if ((other instanceof DType ? other.isBigInt : holdsBigInts(other)) !== this.isBigInt) {
      throw new TypeError('Cannot mix BigInt and other types, use explicit conversions');
    }
    // Throws if the array is detached.
    if (isHostArray(other)) other.at(0);
  }
}

/**
 * @param {HostArray} array
 * @param {number} length
 */
function checkStillThere(array, length) {
  if (array.length < length) {
    throw new TypeError('The host array was detached or shrunk before the copy ended');
  }
}

const DTYPES = Object.freeze({
  int8: new DType('int8', 'signed char', Int8Array),
  int16: new DType('int16', 'short', Int16Array),
  int32: new DType('int32', 'int', Int32Array),
  int64: new DType('int64', 'long long', BigInt64Array),
  uint8: new DType('uint8', 'unsigned char', Uint8Array),
  uint8clamped: new DType('uint8clamped', 'unsigned char', Uint8ClampedArray),
  uint16: new DType('uint16', 'unsigned short', Uint16Array),
  uint32: new DType('uint32', 'unsigned', Uint32Array),
  uint64: new DType('uint64', 'unsigned long long', BigUint64Array),
  float16: new DType('float16', '__half', Float32Array, float16),
  bfloat16: new DType('bfloat16', '__nv_bfloat16', Float32Array, bfloat16),
  float32: new DType('float32', 'float', Float32Array),
  float64: new DType('float64', 'double', Float64Array),
});

/** The key under which an array class keeps its DType. */
const TYPE = Symbol('type');

/**
 * Reads an element type, given as a class or by name.
 * @param {any} type
 * @returns {DType}
 */
function checkType(type) {
  if (typeof type === 'string') return checkChoice('type', type, DTYPES);
  if (type?.[TYPE] instanceof DType) return type[TYPE];
  throw typeError('type', "a class such as Float32Buffer, or a name such as 'float32'", type);
}

exports.DTYPES = DTYPES;
exports.DType = DType;
exports.TYPE = TYPE;
exports.checkType = checkType;
exports.isHostArray = isHostArray;
