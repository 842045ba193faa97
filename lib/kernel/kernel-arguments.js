'use strict';

// For each parameter, a function that checks an argument and writes it into the launch block.

const { arrayOf } = require('../memory/array-protocol');
const { findGpuOperand, findView } = require('../memory/operand');
const { has, hostBytesOf, rangeError, typeError } = require('../util/check');
const { DTYPES, isHostArray } = require('../util/dtype');
const { parseType } = require('./signature');

/** @import { DType, HostArray } from '../util/dtype' */
/** @import { Parameter } from './kernel-info' */
/** @import { LaunchBlock } from './launch-block' */
/** @import { LaunchRecord } from './launch-record' */
/** @import { CType } from './signature' */
/** @typedef {(value: unknown) => void} Writer */
/** @typedef {{ block: LaunchBlock, record: LaunchRecord, index: number, label: string, size: number }} Slot */

const BYTES = [DTYPES.int8, DTYPES.uint8, DTYPES.uint8clamped];

/** @param {CType} type */
function elementsAccepted({ base, element }) {
  if (base === 'char') return BYTES;
  if (element === DTYPES.uint8) return [DTYPES.uint8, DTYPES.uint8clamped];
  return element && [element];
}

/**
 * @param {Slot} slot
 * @param {CType} type
 * @returns {Writer}
 */
function pointerWriter({ block, record, index, label }, type) {
  const accepted = elementsAccepted(type);
  const array = accepted
    ? `a CUDAArray of ${accepted.map(({ name }) => name).join(' or ')}`
    : 'a CUDAArray';
  const { alignment, isConst } = type;
  const at = block.offsets[index] / 8;
  return (value) => {
    if (value === null) {
      block.doubles[at] = 0;
      return;
    }
    const typed = findView(value) ?? findView(arrayOf(value, label));
    const view = typed ?? findGpuOperand(value);
    if (!view || (typed && accepted && !has(accepted, typed.type))) {
      throw typeError(label, `${array}, a CUDABuffer or null`, arrayOf(value, label));
    }
    block.addPointer(index, view.access(!isConst), view.byteOffset, view.byteLength, alignment);
    record.add(index, view, !isConst);
  };
}

/**
 * @param {Slot} slot
 * @param {DType} type
 */
const cellOf = ({ block, index }, type) =>
  new type.Stored(block.bytes.buffer, block.offsets[index], 1);

/**
 * @param {Slot} slot
 * @param {DType} type
 * @returns {Writer}
 */
function floatWriter(slot, type) {
  const cell = cellOf(slot, type);
  const { codec } = type;
  return (value) => {
    if (typeof value !== 'number' && typeof value !== 'bigint' && typeof value !== 'boolean') {
      throw typeError(slot.label, 'a number', value);
    }
    cell[0] = codec ? codec.encode(Number(value)) : Number(value);
  };
}

/**
 * @param {Slot} slot
 * @param {'signed' | 'unsigned' | 'either' | 'bool'} range `either` is for an unknown sign
 * @returns {Writer}
 */
function integerWriter(slot, range) {
  const bits = BigInt(8 * slot.size);
  const least = range === 'signed' || range === 'either' ? -(1n << (bits - 1n)) : 0n;
  const most = range === 'bool' ? 1n : (1n << (range === 'signed' ? bits - 1n : bits)) - 1n;
  // A number past 2^53 has already lost digits.
  const leastNumber = Math.max(Number(least), Number.MIN_SAFE_INTEGER);
  const mostNumber = Math.min(Number(most), Number.MAX_SAFE_INTEGER);
  // A slot is wider than any integer, so every size is written as the low end of 64 bits.
  const { words } = slot.block;
  const at = slot.block.offsets[slot.index] / 4;
  const wide = cellOf(slot, DTYPES.int64);

  return (given) => {
    const value = typeof given === 'boolean' ? Number(given) : given;
    if (typeof value === 'number') {
      if (Number.isInteger(value) && value >= leastNumber && value <= mostNumber) {
        words[at] = value;
        words[at + 1] = Math.floor(value / 2 ** 32);
        return;
      }
    } else if (typeof value !== 'bigint') {
      throw typeError(slot.label, 'an integer', value);
    } else if (value >= least && value <= most) {
      wide[0] = value;
      return;
    }
    const beyond = slot.size === 8 ? ', as a bigint past 2^53' : '';
    throw rangeError(slot.label, `an integer from ${least} to ${most}${beyond}`, value);
  };
}

/**
 * @param {Slot} slot
 * @returns {Writer}
 */
function bytesWriter({ block, index, label, size }, advice = '') {
  const expected = `${size} bytes in a typed array, DataView or ArrayBuffer${advice}`;
  return (value) => {
    const bytes = hostBytesOf(value);
    if (!bytes) throw typeError(label, expected, value);
    if (bytes.length !== size) throw rangeError(label, `${size} bytes long`, bytes.length);
    block.bytes.set(bytes, block.offsets[index]);
  };
}

/**
 * Whether a host array's bytes mean the same values as the components of a vector.
 * @param {HostArray} array
 * @param {DType} type
 */
function holdsComponents(array, type) {
  if (type.asStored(array)) return true;
  const name = Object(array)[Symbol.toStringTag];
  if (name === 'Uint8Array') return true;
  // Few versions of JavaScript have arrays of 16-bit floats, so their bits come as integers.
  if (type.codec) return name === 'Uint16Array' || name === 'Uint32Array';
  const hasSameWidth = array.byteLength === array.length * type.bytes;
  if (type.isFloat || name.startsWith('Float') || !hasSameWidth) return false;
  // Only the sign differs, which matters for values with the top bit set.
  const limit = 2 ** (8 * type.bytes - 1);
  for (let i = 0; i < array.length; i++) if (array[i] < 0 || array[i] >= limit) return false;
  return true;
}

/**
 * @param {Slot} slot
 * @param {DType} type of its components
 * @returns {Writer}
 */
function vectorWriter(slot, type) {
  const writeBytes = bytesWriter(slot);
  const expected = `a typed array of ${type.name}, or bytes in a Uint8Array, DataView or ArrayBuffer`;
  return (value) => {
    if (isHostArray(value) && !holdsComponents(value, type)) {
      throw typeError(slot.label, expected, value);
    }
    writeBytes(value);
  };
}

/**
 * For a parameter whose C type says nothing: an enum, a struct, or one in a binary with no types.
 * @param {Slot} slot
 * @param {Parameter} parameter
 * @returns {Writer}
 */
function opaqueWriter(slot, { type, ptx }) {
  if (ptx === 'f32' || ptx === 'f64') {
    return floatWriter(slot, ptx === 'f32' ? DTYPES.float32 : DTYPES.float64);
  }
  const isInteger = /^[su]/.test(ptx ?? '');
  const advice = ptx || type ? '' : ', since its type is not known (kernel() takes a signature)';
  const asValue = isInteger ? integerWriter(slot, 'either') : bytesWriter(slot, advice);
  if (slot.size !== 8 || (type && !isInteger)) return asValue;

  const asPointer = pointerWriter(slot, parseType('void *'));
  return (value) =>
    (value === null || findGpuOperand(value, undefined, slot.label) ? asPointer : asValue)(value);
}

/**
 * @param {string} type
 * @returns {number | undefined}
 */
function sizeOfType(type) {
  const { isPointer, element, components } = parseType(type);
  return isPointer ? 8 : element && element.bytes * components;
}

/**
 * @param {Slot} slot
 * @param {Parameter} parameter
 * @returns {Writer}
 */
function writerFor(slot, parameter) {
  const type = parameter.type ? parseType(parameter.type) : undefined;
  if (type?.isPointer) return pointerWriter(slot, type);
  if (!type?.element) return opaqueWriter(slot, parameter);
  if (type.components > 1) return vectorWriter(slot, type.element);
  if (type.element.isFloat) return floatWriter(slot, type.element);
  if (type.base === 'bool') return integerWriter(slot, 'bool');
  return integerWriter(slot, type.element.isUnsigned ? 'unsigned' : 'signed');
}

exports.sizeOfType = sizeOfType;
exports.writerFor = writerFor;
