'use strict';

// Argument checks. Every message has one form: "NAME must be EXPECTED, but got VALUE".

const { isAnyArrayBuffer, isUint8Array } = require('node:util').types;

/** @type {Readonly<Record<string, unknown>>} */
const NO_OPTIONS = Object.freeze({});
const CONVERSIONS = ['valueOf', 'toString', Symbol.toPrimitive];
const MAX_JSON_LENGTH = 2 ** 16;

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

/** @type {(message: string) => TypeError} */
const disposedError = (message) =>
  Object.assign(new TypeError(message), { code: 'ERR_CUDAJS_DISPOSED' });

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
 * V8 inlines this loop but not `includes`, and the difference can be measured in a launch.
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
 * Separates optional positional arguments from the options that may follow any number of them. An
 * object that converts itself to a number is an index, as it is for a TypedArray.
 * @param {unknown[]} args
 * @param {number} [indexCount] how many of them a TypedArray has too. There, so is an empty object
 * @returns {[positional: unknown[], options: unknown]}
 */
function splitOptions(args, indexCount = 0) {
  const last = args.at(-1);
  const isOptions =
    isPlainObject(last) &&
    !CONVERSIONS.some((method) => Object.hasOwn(last, method)) &&
    (args.length > indexCount || Reflect.ownKeys(last).length > 0);
  return isOptions ? [args.slice(0, -1), last] : [args, undefined];
}

/**
 * The bytes of a host buffer or of any view of one.
 * @param {unknown} value
 * @param {string} [name] how the error names it, if its bytes have gone
 */
function hostBytesOf(value, name = 'A host buffer') {
  const isView = ArrayBuffer.isView(value);
  if (!isView && !isAnyArrayBuffer(value)) return undefined;
  try {
    return isView
      ? new Uint8Array(value.buffer, value.byteOffset, value.byteLength)
      : new Uint8Array(value);
  } catch (cause) {
    const problem = 'that is detached or out of bounds. Was it transferred or resized?';
    throw new TypeError(`${name} must have its bytes, but got ${describe(value)} ${problem}`, {
      cause,
    });
  }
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
 * Refuses a promise from a callback that runs inside something, such as a scope, which ends as soon
 * as the callback returns.
 * @template T
 * @param {string} caller
 * @param {T} result
 */
function checkSynchronous(caller, result) {
  if (isObject(result) && typeof result.then === 'function') {
    // The callback runs on and will probably fail, which must not end the process as well.
    result.then(undefined, () => {});
    throw new TypeError(`${caller}() ends when fn returns, so fn must not return a promise`);
  }
  return result;
}

/**
 * Throws the signal's reason if it has already aborted.
 * @param {unknown} signal
 * @returns {AbortSignal | undefined}
 */
function checkSignal(signal) {
  if (signal === undefined) return undefined;
  if (!(signal instanceof AbortSignal)) throw typeError('signal', 'an AbortSignal', signal);
  signal.throwIfAborted();
  return signal;
}

/**
 * Parses the short JSON in which a handle or an id travels, given as text or as the bytes of a file.
 * Anything else is taken to have been parsed already.
 * @type {(name: string, expected: string, value: unknown) => any}
 */
function checkJson(name, expected, value) {
  const given = typeof value === 'string' ? value : hostBytesOf(value, name);
  if (given === undefined) return value;
  if (given.length > MAX_JSON_LENGTH) {
    throw rangeError(`${name}'s JSON`, `at most ${MAX_JSON_LENGTH} characters long`, given.length);
  }
  const text = typeof given === 'string' ? given : new TextDecoder().decode(given);
  if (text.includes('\0'))
    throw new TypeError(`${name} must be ${expected}, but holds a NUL character. Is it UTF-16?`);
  try {
    // Trimming also drops a byte-order mark.
    return JSON.parse(text.trim());
  } catch {
    throw typeError(name, expected, text);
  }
}

/**
 * Whether JSON has more than `limit` arrays and objects inside one another. JSON.parse takes any
 * depth, and leaves the stack to overflow in whatever walks the result.
 * @param {string} json
 * @param {number} limit
 */
function nestsDeeperThan(json, limit) {
  if (json.length <= limit) return false;
  let [depth, isInString] = [0, false];
  for (let i = 0; i < json.length && depth <= limit; i++) {
    const character = json[i];
    if (character === '"') isInString = !isInString;
    else if (isInString) i += Number(character === '\\');
    else if (character === '[' || character === '{') depth++;
    else if (character === ']' || character === '}') depth--;
  }
  return depth > limit;
}

/**
 * Reads the options of a `close()`. That is often made a listener, and is then passed whatever the
 * event has, so only a plain object counts.
 * @param {unknown} options
 * @param {readonly string[]} known
 */
const checkCloseOptions = (options, known) =>
  checkOptions(isPlainObject(options) ? options : undefined, known);

/** @type {(name: string, bytes: unknown, length: number) => Uint8Array} */
function checkByteList(name, bytes, length) {
  if (!Array.isArray(bytes) && !isUint8Array(bytes)) {
    throw typeError(name, `an array of ${length} bytes`, bytes);
  }
  if (bytes.length !== length) {
    throw rangeError(`${name}.length`, String(length), bytes.length);
  }
  // From Node's pool, since the addon would have to move a small array of its own off the heap.
  const copy = Buffer.allocUnsafe(length);
  for (let i = 0; i < length; i++) {
    const byte = bytes[i];
    if (typeof byte === 'number') copy[i] = byte;
    if (copy[i] !== byte) checkInteger(`${name}[${i}]`, byte, 0, 255);
  }
  return copy;
}

/**
 * Whether a value names GPU memory by its address, as our buffers and other libraries' do.
 * @param {unknown} value
 * @returns {value is { ptr: number, byteLength: number, dispose?: unknown }}
 */
const isMemoryLike = (value) => isObject(value) && 'ptr' in value && 'byteLength' in value;

/**
 * Whether a value is a Vector of apache-arrow, of whichever version.
 * @param {unknown} value
 * @returns {value is { length: number, nullCount: number, type: any, data: any[], toArray(): any }}
 */
const isArrowVector = (value) =>
  isObject(value) &&
  Array.isArray(value.data) &&
  typeof value.type?.typeId === 'number' &&
  typeof value.toArray === 'function';

exports.checkBoolean = checkBoolean;
exports.checkByteList = checkByteList;
exports.checkChoice = checkChoice;
exports.checkCloseOptions = checkCloseOptions;
exports.checkEntries = checkEntries;
exports.checkFunction = checkFunction;
exports.checkInteger = checkInteger;
exports.checkJson = checkJson;
exports.checkOptions = checkOptions;
exports.checkSignal = checkSignal;
exports.checkString = checkString;
exports.checkSynchronous = checkSynchronous;
exports.disposedError = disposedError;
exports.has = has;
exports.hostBytesOf = hostBytesOf;
exports.isArrowVector = isArrowVector;
exports.isMemoryLike = isMemoryLike;
exports.isObject = isObject;
exports.isPlainObject = isPlainObject;
exports.nestsDeeperThan = nestsDeeperThan;
exports.rangeError = rangeError;
exports.splitOptions = splitOptions;
exports.typeError = typeError;
