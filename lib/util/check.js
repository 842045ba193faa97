'use strict';

// Argument checks. Every message has one form: "NAME must be EXPECTED, but got VALUE".

const { isAnyArrayBuffer } = require('node:util').types;

/** @type {Readonly<Record<string, unknown>>} */
const NO_OPTIONS = Object.freeze({});

/** @param {unknown} value */
function describe(value) {
  if (typeof value === 'string') {
    return `'${value.length > 40 ? `${value.slice(0, 40)}…` : value}'`;
  }
  if (typeof value === 'bigint') return `${value}n`;
  if (typeof value === 'function') return 'a function';
  if (!isObject(value)) return String(value);
  const name = Object.getPrototypeOf(value)?.constructor?.name || 'Object';
  return `${/^[AEIO]/.test(name) ? 'an' : 'a'} ${name}`;
}

/** @type {(name: string, expected: string, value: unknown) => TypeError} */
const typeError = (name, expected, value) =>
  new TypeError(`${name} must be ${expected}, but got ${describe(value)}`);

/** @type {(name: string, expected: string, value: unknown) => RangeError} */
const rangeError = (name, expected, value) =>
  new RangeError(`${name} must be ${expected}, but got ${describe(value)}`);

/**
 * @param {unknown} value
 * @returns {value is Record<PropertyKey, any>}
 */
function isObject(value) {
  return typeof value === 'object' && value !== null;
}

/**
 * @param {string} name
 * @param {unknown} value
 * @returns {number}
 */
function checkInteger(name, value, least = 0, most = Number.MAX_SAFE_INTEGER) {
  if (typeof value !== 'number') throw typeError(name, 'a number', value);
  if (Number.isInteger(value) && value >= least && value <= most) return value;
  const bounds =
    most === Number.MAX_SAFE_INTEGER ? `of ${least} or more` : `from ${least} to ${most}`;
  throw rangeError(name, `an integer ${bounds}`, value);
}

/**
 * @param {string} name
 * @param {unknown} value
 * @returns {boolean}
 */
function checkBoolean(name, value) {
  if (typeof value !== 'boolean') throw typeError(name, 'true or false', value);
  return value;
}

/**
 * @param {string} name
 * @param {unknown} value
 * @returns {string}
 */
function checkString(name, value) {
  if (typeof value !== 'string') throw typeError(name, 'a string', value);
  return value;
}

/**
 * @template T
 * @param {string} name
 * @param {unknown} value
 * @param {Readonly<Record<string, T>>} choices
 * @returns {T} what `choices` has for the value
 */
function checkChoice(name, value, choices) {
  if (typeof value === 'string' && Object.hasOwn(choices, value)) return choices[value];
  const expected = `one of '${Object.keys(choices).join("', '")}'`;
  throw (typeof value === 'string' ? rangeError : typeError)(name, expected, value);
}

/**
 * Unlike `includes`, this is inlined, which counts in a launch.
 * @template T
 * @param {readonly T[]} list
 * @param {T} item
 */
function has(list, item) {
  for (let i = 0; i < list.length; i++) if (list[i] === item) return true;
  return false;
}

/**
 * @param {unknown} options
 * @param {readonly string[]} known
 * @returns {Readonly<Record<string, unknown>>}
 */
function checkOptions(options, known, name = 'options') {
  if (options === undefined) return NO_OPTIONS;
  // The first test settles nearly every call, and is much the quicker.
  if (!(isObject(options) && (options.constructor === Object || isPlainObject(options))))
    throw typeError(name, 'a plain object', options);
  for (const key in options) {
    if (!has(known, key)) {
      throw new TypeError(`${name} has no '${key}'. It takes: ${known.join(', ')}`);
    }
  }
  return options;
}

/**
 * @param {unknown} value
 * @returns {value is Record<string, unknown>}
 */
function isPlainObject(value) {
  if (!isObject(value)) return false;
  // By depth rather than identity, since a test runner's sandbox has an Object of its own.
  const prototype = Object.getPrototypeOf(value);
  return (
    prototype === Object.prototype ||
    prototype === null ||
    Object.getPrototypeOf(prototype) === null
  );
}

/**
 * Parts optional positional arguments from the options that may follow any number of them.
 * @param {unknown[]} args
 * @returns {[positional: unknown[], options: unknown]}
 */
function splitOptions(args) {
  return isPlainObject(args.at(-1)) ? [args.slice(0, -1), args.at(-1)] : [args, undefined];
}

/**
 * The bytes of a host buffer or of any view of one.
 * @param {unknown} value
 */
function hostBytesOf(value) {
  if (ArrayBuffer.isView(value))
    return new Uint8Array(value.buffer, value.byteOffset, value.byteLength);
  return isAnyArrayBuffer(value) ? new Uint8Array(value) : undefined;
}

/**
 * @param {string} name
 * @param {unknown} value
 */
function checkEntries(name, value) {
  if (!isPlainObject(value)) throw typeError(name, 'a plain object', value);
  return Object.entries(value);
}

/** @param {unknown} fn */
function checkFunction(fn) {
  if (typeof fn !== 'function') throw typeError('fn', 'a function', fn);
}

/**
 * Refuses a promise from a callback whose setting ends when it returns.
 * @template T
 * @param {string} caller
 * @param {T} result
 */
function checkSynchronous(caller, result) {
  if (isObject(result) && typeof result.then === 'function') {
    // The callback goes on after its setting has ended. Its failure then is not news.
    result.then(undefined, () => {});
    throw new TypeError(`${caller}() ends when fn returns, so fn must not return a promise`);
  }
  return result;
}

exports.checkBoolean = checkBoolean;
exports.checkChoice = checkChoice;
exports.checkFunction = checkFunction;
exports.checkInteger = checkInteger;
exports.checkOptions = checkOptions;
exports.checkString = checkString;
exports.checkSynchronous = checkSynchronous;
exports.isObject = isObject;
exports.isPlainObject = isPlainObject;
exports.rangeError = rangeError;
exports.splitOptions = splitOptions;
exports.typeError = typeError;
exports.checkEntries = checkEntries;
exports.hostBytesOf = hostBytesOf;
exports.has = has;
