'use strict';

// Reads the arguments of a call: their types, their device, and their form for the launch.

const { CUDAStream } = require('../..');
const { check, checkDevice, findView } = require('../../internal');

const { arrayOf, isObject, rangeError, typeError } = check;

/** @import { ArgumentType } from './ir' */
/** @import { Definition } from './typing/definition' */

/**
 * Replaces each tensor among the arguments with its array, which is how a function sees it.
 * @param {Definition} definition
 * @param {unknown[]} args
 */
function flattenTensors({ name }, args) {
  for (let i = 0; i < args.length; i++) {
    if (isObject(args[i]) && !findView(args[i]))
      args[i] = arrayOf(args[i], `Argument ${i + 1} of ${name}`);
  }
}

/**
 * @param {Definition} definition
 * @param {unknown[]} args
 * @returns {ArgumentType[]}
 */
function signatureOf({ name, parameters }, args, withLengths = false) {
  if (args.length !== parameters.length) {
    throw new TypeError(
      `${name}(${parameters.join(', ')}) takes ${parameters.length} arguments, but got ${args.length}`,
    );
  }
  return args.map((arg, i) => {
    const view = findView(arg);
    if (view) return { dtype: view.type, length: withLengths ? view.length : undefined };
    const type = typeof arg;
    if (type === 'number' || type === 'bigint' || type === 'boolean') return type;
    throw typeError(
      `Argument ${i + 1} of ${name}`,
      'a CUDAArray, a number, a bigint or a boolean',
      arg,
    );
  });
}

/** @param {ArgumentType[]} signature */
const keyOf = (signature) =>
  signature
    .map((type) => (typeof type === 'string' ? type : `${type.dtype.name}[${type.length ?? ''}]`))
    .join();

/**
 * The stream's, or else that of the first array in a device's own memory.
 * @param {unknown} stream
 * @param {unknown[]} args
 */
function deviceFor(stream, args) {
  if (stream instanceof CUDAStream) return stream.device;
  if (stream !== undefined && stream !== null) throw typeError('stream', 'a CUDAStream', stream);
  let device;
  for (let i = 0; i < args.length; i++) {
    const storage = findView(args[i])?.storage;
    if (storage && storage.kind !== 'pinned' && storage.kind !== 'registered')
      return storage.device;
    device ??= storage?.device;
  }
  return device ?? checkDevice(undefined);
}

/** @param {unknown} value */
function forLaunch(value) {
  if (typeof value !== 'bigint') return value;
  if (value !== BigInt.asIntN(128, value))
    throw rangeError('A bigint argument', 'within 128 bits', value);
  return BigInt64Array.of(value, value >> 64n);
}

exports.deviceFor = deviceFor;
exports.flattenTensors = flattenTensors;
exports.forLaunch = forLaunch;
exports.keyOf = keyOf;
exports.signatureOf = signatureOf;
