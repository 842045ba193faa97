'use strict';

// The array classes, with the behaviour that the old package's programs rely on.

const { isAnyArrayBuffer } = require('node:util').types;
const { viewFromArguments } = require('../../array/array-source');
const { isObject } = require('../../util/check');
const { TYPE, isHostArray } = require('../../util/dtype');
const { isForeign } = require('../../memory/foreign');
const { ADOPT } = require('../../native/lifetime');
const { findView } = require('../../memory/operand');
const { toInteger } = require('../../util/range');
const { withExactSizes } = require('../../memory/storage');
const { findBytes } = require('./bytes');
const { IpcHandle } = require('./memory');
const { passForBase } = require('./stand-in');

/**
 * What stands for raw bytes is seen as `Base`'s type. What has values of its own is left alone.
 * @param {any} Base
 * @param {unknown} other
 */
function reinterpreted(Base, other) {
  if (!isObject(other)) return other;
  const hasValues = isHostArray(other) || findView(other);
  const isWider = hasValues && Base.BYTES_PER_ELEMENT === 1 && Object(other).BYTES_PER_ELEMENT > 1;
  const bytes = hasValues && !isWider ? undefined : findBytes(other);
  if (!bytes) return other;
  const Class = isHostArray(bytes) ? Base.TypedArray : Base;
  const length = Math.floor(bytes.length / Base.BYTES_PER_ELEMENT);
  return new Class(bytes.buffer, bytes.byteOffset, length);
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
        isForeign(source) || isAnyArrayBuffer(source) ? source : reinterpreted(Base, source);
      super(
        ADOPT,
        withExactSizes(() => viewFromArguments(Base[TYPE], values, ...rest)),
      );
    }

    /**
     * @param {any} source
     * @param {unknown} [offset]
     */
    set(source, offset) {
      const values = reinterpreted(Base, source);
      const start = toInteger(offset);
      if (start < 0 || start > this.length) super.set(values, start);
      else if (isHostArray(values) || findView(values)) super.copyFrom(values, 0, start);
      else super.copyFrom(Array.from(values), 0, start);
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
      return super.copyInto(reinterpreted(Base, target), ...positions);
    }

    /** @param {unknown[]} args */
    slice(...args) {
      return withExactSizes(() => super.slice(...args));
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
