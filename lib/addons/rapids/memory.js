'use strict';

const { isUint8Array } = require('node:util').types;
const cuda = require('../..');
const {
  ADOPT,
  EXACT_SIZE,
  Lifetime,
  addon,
  beginExport,
  check,
  findView,
  viewOf,
} = require('../../internal');
const { passForBase } = require('./stand-in');

const { arrayOf, checkJson, checkOptions, hostBytesOf, isObject } = check;

/** The old package's importers take an allocation's size to be the buffer's, so it is not rounded. */
class DeviceMemory extends cuda.DeviceMemory {
  /**
   * @param {unknown} [byteLength]
   * @param {unknown} [options]
   */
  constructor(byteLength, options) {
    super(byteLength, { ...checkOptions(options, ['device', 'isolated']), [EXACT_SIZE]: true });
  }

  /**
   * @override
   * @param {unknown} [begin]
   * @param {unknown} [end]
   */
  slice(begin, end) {
    const source = new cuda.Uint8Buffer(this).subarray(begin, end);
    const copy = new DeviceMemory(source.length, { device: this.device });
    new cuda.Uint8Buffer(copy).set(source);
    return copy;
  }
}

/**
 * Fills in what the old package's JSON, or its bare bytes, leave unsaid.
 * @param {any} given
 */
function asFormat1(given) {
  const isBare =
    Array.isArray(given) ||
    (isUint8Array(given) && given.length <= 2 * cuda.driver.CU_IPC_HANDLE_SIZE);
  const fields = isBare
    ? { handle: given }
    : checkJson('handle', 'an IPC handle or its JSON', given);
  if (!isObject(fields) || 'version' in fields) return fields;
  // The old package reports device 0 whatever the truth, and opens on the current one.
  const deviceUuid = cuda.CUDADevice.current.uuid;
  const range = { byteOffset: 0, byteLength: 0, dtype: 'uint8' };
  return { version: 1, kind: 'memory', deviceUuid, handle: fields.handle, ...range };
}

class IpcMemory extends cuda.IpcMemory {
  /** @param {unknown} handle */
  constructor(handle) {
    super(asFormat1(handle));
  }
}

/**
 * Each buffer's one export, which ends when the buffer is collected.
 * @type {WeakMap<object, number>}
 */
const exportIds = new WeakMap();

class IpcHandle extends cuda.IpcHandle {
  /**
   * @param {unknown} given a buffer, or an array
   * @param {unknown} [byteOffset]
   */
  constructor(given, byteOffset) {
    const memory = arrayOf(given, 'memory');
    // Throws, by name, for a host buffer that is detached.
    hostBytesOf(memory, 'memory');
    const array = findView(memory) ? memory : new cuda.Uint8Buffer(memory, byteOffset);
    const view = viewOf(array);
    const { id, fields } = beginExport(view, view.storage, true);
    addon().release(exportIds.get(view.storage) ?? 0);
    exportIds.set(view.storage, id);
    super(ADOPT, { lifetime: new Lifetime(), buffer: array.buffer }, fields);
  }

  /** @override */
  toString() {
    return JSON.stringify(this);
  }
}

[DeviceMemory, IpcMemory, IpcHandle].forEach(passForBase);

exports.DeviceMemory = DeviceMemory;
exports.IpcHandle = IpcHandle;
exports.IpcMemory = IpcMemory;
