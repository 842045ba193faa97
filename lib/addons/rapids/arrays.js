'use strict';

// The array classes, with the behaviour that the old package's programs rely on.

const { isAnyArrayBuffer, isTypedArray } = require('node:util').types;
const { EXACT_SIZE, check, findView } = require('../../internal');
const { findBytes } = require('./bytes');
const { IpcHandle } = require('./memory');
const { passForBase } = require('./stand-in');

const { arrayOf, isMemoryLike, isObject, splitOptions } = check;

/**
 * What stands for raw bytes is seen as `Base`'s type. What has values of its own is left alone.
 * @param {any} Base
 * @param {unknown} given
 */
function reinterpreted(Base, given, name = 'source') {
  const other = arrayOf(given, name);
  if (!isObject(other)) return other;
  const hasValues = isTypedArray(other) || findView(other);
  const isWider = hasValues && Base.BYTES_PER_ELEMENT === 1 && Object(other).BYTES_PER_ELEMENT > 1;
  const bytes = hasValues && !isWider ? undefined : findBytes(other);
  if (!bytes) return other;
  const Class = isTypedArray(bytes) ? Base.TypedArray : Base;
  const length = Math.floor(bytes.length / Base.BYTES_PER_ELEMENT);
  return new Class(bytes.buffer, bytes.byteOffset, length);
}

/**
 * Adds the option of an exact size to a call's arguments, for the reason that DeviceMemory gives.
 * @param {unknown[]} args
 * @param {number} indexCount
 */
function withExactSize(args, indexCount) {
  const [positional, options] = splitOptions(args, indexCount);
  return [...positional, { ...Object(options), [EXACT_SIZE]: true }];
}

/**
 * The values of an iterable, or the first of an array-like's, whose length may be anything.
 * @param {any} source
 * @param {number} most
 */
function listOf(source, most) {
  if (source[Symbol.iterator] != null) return Array.from(source);
  return Array.from({ length: Math.min(source.length, most) }, (_, i) => source[i]);
}

/** @param {any} Base one of the main entry's array classes */
function adapt(Base) {
  class Adapted extends Base {
    /**
     * @param {unknown} [source]
     * @param {unknown[]} rest
     */
    constructor(source, ...rest) {
      const values =
        isMemoryLike(source) || isAnyArrayBuffer(source) ? source : reinterpreted(Base, source);
      super(
        values,
        ...(isMemoryLike(values) ? rest : withExactSize(rest, isAnyArrayBuffer(values) ? 2 : 0)),
      );
    }

    /**
     * @param {any} source
     * @param {any} [offset]
     */
    set(source, offset) {
      const values = reinterpreted(Base, source);
      const start = Math.trunc(+offset) || 0;
      if (values == null || start < 0 || start > this.length) super.set(values, start);
      else if (isTypedArray(values) || findView(values)) super.copyFrom(values, 0, start);
      else super.copyFrom(listOf(values, this.length - start), 0, start);
    }

    /**
     * @param {unknown} source
     * @param {unknown[]} positions
     */
    copyFrom(source, ...positions) {
      return super.copyFrom(reinterpreted(Base, source), ...positions);
    }

    /**
     * @param {unknown} target
     * @param {unknown[]} positions
     */
    copyInto(target, ...positions) {
      return super.copyInto(reinterpreted(Base, target, 'target'), ...positions);
    }

    /** @param {unknown[]} args */
    slice(...args) {
      return super.slice(...withExactSize(args, 2));
    }

    getIpcHandle() {
      return new IpcHandle(this);
    }
  }
  const species = { [Symbol.species]: { value: Adapted } };
  Object.defineProperties(Adapted, { ...species, name: { value: Base.name } });
  Object.defineProperties(Adapted.prototype, {
    ...species,
    TypedArray: { value: Base.TypedArray },
  });
  passForBase(Adapted);
  return Adapted;
}

exports.adapt = adapt;
