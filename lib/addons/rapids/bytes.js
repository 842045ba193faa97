'use strict';

// The old package moves bytes between anything that has some.

const { Uint8Buffer } = require('../..');
const { check } = require('../../internal');

const { arrayOf, hostBytesOf, isMemoryLike, isObject, typeError } = check;

/**
 * @param {unknown} given
 * @returns {any} a Uint8Array or a Uint8Buffer over the same bytes, or undefined
 */
function findBytes(given, name = 'memory') {
  const value = arrayOf(given, name);
  const host = hostBytesOf(value);
  if (host || !isObject(value)) return host;
  if (isMemoryLike(value)) return new Uint8Buffer(value);

  const { buffer, byteOffset = 0, byteLength } = value;
  if (isMemoryLike(buffer)) {
    // Throws if it is one of our arrays, and disposed.
    void value.address;
    return new Uint8Buffer(buffer, byteOffset, byteLength);
  }
  const whole = hostBytesOf(buffer);
  return whole && new Uint8Array(whole.buffer, whole.byteOffset + byteOffset, byteLength);
}

/**
 * The first bytes of a value, or those at an address.
 * @param {string} name
 * @param {unknown} value
 * @param {number} count
 */
function checkBytes(name, value, count) {
  const bytes = findBytes(
    typeof value === 'number' ? { ptr: value, byteLength: count } : value,
    name,
  );
  if (!bytes) throw typeError(name, 'memory, a view of some, or a device address', value);
  if (bytes.length >= count) return bytes.subarray(0, count);
  throw new RangeError(`${name} must have ${count} bytes, but has ${bytes.length}`);
}

exports.checkBytes = checkBytes;
exports.findBytes = findBytes;
