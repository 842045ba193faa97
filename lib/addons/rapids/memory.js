'use strict';

const { addon } = require('../../native/addon');
const { Uint8Buffer } = require('../../array/array-types');
const buffers = require('../../memory/buffer');
const { isObject } = require('../../util/check');
const { CUDADevice } = require('../../device/device');
const ipc = require('../../memory/ipc');
const { FORMAT_VERSION } = require('../../memory/ipc-format');
const { ADOPT, Lifetime } = require('../../native/lifetime');
const { findView, viewOf } = require('../../memory/operand');
const { withExactSizes } = require('../../memory/storage');
const { passForBase } = require('./stand-in');

/** An importer learns only an allocation's size, so that has to be the buffer's. */
class DeviceMemory extends buffers.DeviceMemory {
  /**
   * @param {unknown} [byteLength]
   * @param {unknown} [options]
   */
  constructor(byteLength, options) {
    super(
      ADOPT,
      withExactSizes(() => buffers.allocateZeroed(byteLength, options)),
    );
  }

  /**
   * @override
   * @param {unknown} [begin]
   * @param {unknown} [end]
   */
  slice(begin, end) {
    return withExactSizes(() => super.slice(begin, end));
  }
}

/**
 * Fills in what the old package's JSON, or its bare bytes, leave unsaid.
 * @param {any} given
 */
function asFormat1(given) {
  const isBare = Array.isArray(given) || given instanceof Uint8Array;
  const fields = typeof given === 'string' ? JSON.parse(given) : isBare ? { handle: given } : given;
  if (!isObject(fields) || 'version' in fields) return fields;
  // The old package reports device 0 whatever the truth, and opens on the current one.
  const deviceUuid = CUDADevice.current.uuid;
  const range = { byteOffset: 0, byteLength: 0, dtype: 'uint8' };
  return { version: FORMAT_VERSION, kind: 'memory', deviceUuid, handle: fields.handle, ...range };
}

class IpcMemory extends buffers.IpcMemory {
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

class IpcHandle extends ipc.IpcHandle {
  /**
   * @param {any} memory a buffer, or an array
   * @param {unknown} [byteOffset]
   */
  constructor(memory, byteOffset) {
    const array = findView(memory) ? memory : new Uint8Buffer(memory, byteOffset);
    const view = viewOf(array);
    const { id, fields } = ipc.beginExport(view, view.storage, true);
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
