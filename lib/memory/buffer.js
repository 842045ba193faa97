'use strict';

const { isSharedArrayBuffer } = require('node:util').types;
const { checkDevice, checkDeviceOption } = require('../device/device');
const { addon, inThisRealm } = require('../native/addon');
const { dropReleasedReferences } = require('../native/host-references');
const { ADOPT, Resource } = require('../native/lifetime');
const { checkBoolean, checkOptions, isObject, rangeError, typeError } = require('../util/check');
const { DTYPES } = require('../util/dtype');
const { clampRange, toIndex } = require('../util/range');
const { CONTENTS, comparableContents, jsonError, primitiveOf } = require('./conversions');
const { openMemory } = require('./ipc');
const { Storage, allocateDevice, disposingOnError } = require('./storage');
const { View } = require('./view');

/** @type {(value: unknown) => Storage | undefined} */
let findStorage;

/** @param {unknown} buffer */
function storageOf(buffer) {
  const storage = findStorage(buffer);
  if (!storage) throw typeError('this', 'a CUDABuffer', buffer);
  return storage;
}

/**
 * An option beside `device` and `isolated`, which users cannot name. It turns off the rounding of
 * sizes, for memory whose importer will take the allocation's size to be the buffer's.
 */
const EXACT_SIZE = Symbol('exact size');

/**
 * @param {unknown} options
 * @param {number} [usualDevice] where the memory goes by default, if not on the current device
 */
function checkAllocation(options, usualDevice) {
  const given = checkOptions(options, ['device', 'isolated']);
  const { device = usualDevice, isolated = false } = given;
  return {
    device: checkDevice(device),
    isolated: checkBoolean('isolated', isolated),
    exact: EXACT_SIZE in given,
  };
}

/** @param {unknown} byteLength */
function checkByteLength(byteLength) {
  // ArrayBuffer would read an object as 0, which here is always a mistake.
  if (isObject(byteLength)) throw typeError('byteLength', 'a number', byteLength);
  return toIndex('byteLength', byteLength);
}

/** @param {Storage} storage */
const bytesOf = (storage) =>
  new View(storage, DTYPES.uint8, 0, storage.byteLength, storage.lifetime);

/** @param {Storage} storage */
function zeroed(storage) {
  disposingOnError(storage, () => bytesOf(storage).fill(0));
  return storage;
}

/** @type {(byteLength: unknown, options: unknown) => Storage} */
function allocateZeroed(byteLength, options) {
  const placement = checkAllocation(options);
  return zeroed(allocateDevice(checkByteLength(byteLength), placement));
}

/** @type {(byteLength: number, device: number) => Storage} */
function allocatePinned(byteLength, device) {
  const storage = new Storage('pinned', device, byteLength);
  storage.lifetime.id = addon().allocatePinned(storage, device, byteLength);
  return storage;
}

/** @type {(byteLength: number, device: number) => Storage} */
function allocateManaged(byteLength, device) {
  const storage = new Storage('managed', device, byteLength);
  storage.lifetime.id = addon().allocateManaged(storage, device, byteLength);
  return storage;
}

/** @type {Record<string, typeof allocatePinned | undefined>} */
const HOST_VISIBLE_ALLOCATORS = { pinned: allocatePinned, managed: allocateManaged };

class CUDABuffer extends Resource {
  #storage;
  /** @type {object} */
  [CONTENTS];

  /**
   * @param {unknown} [byteLength]
   * @param {any} [options]
   */
  constructor(byteLength, options) {
    /** @type {Storage} */
    const storage = byteLength === ADOPT ? options : allocateZeroed(byteLength, options);
    super(storage.lifetime);
    this.#storage = storage;
    storage.buffer = this;
    this[CONTENTS] = comparableContents(bytesOf(storage));
    if (new.target === CUDABuffer) Object.setPrototypeOf(this, DeviceMemory.prototype);
  }

  get ptr() {
    return addon().memoryAddress(this.#storage.liveId());
  }

  get byteLength() {
    return this.#storage.byteLength;
  }

  get device() {
    return this.#storage.device;
  }

  /**
   * @param {unknown} [begin]
   * @param {unknown} [end]
   */
  slice(begin, end) {
    const source = this.#storage;
    const [first, last] = clampRange(source.byteLength, begin, end);
    source.access(first, last, false);
    const { kind, device } = source;
    const copy =
      HOST_VISIBLE_ALLOCATORS[kind]?.(last - first, device) ??
      allocateDevice(last - first, { device });
    disposingOnError(copy, () =>
      bytesOf(copy).copyBytes(bytesOf(source).part(first, last - first)),
    );
    return bufferOf(copy);
  }

  attributes() {
    return inThisRealm(addon().memoryAttributes(this.#storage.liveId()));
  }

  toJSON() {
    throw jsonError('A CUDABuffer');
  }

  /** @param {string} hint */
  [Symbol.toPrimitive](hint) {
    return primitiveOf(this, hint);
  }

  [Symbol.for('nodejs.util.inspect.custom')]() {
    const state = this.disposed ? ' <disposed>' : '';
    return `${this.constructor.name}(${this.byteLength} bytes) on device ${this.device}${state}`;
  }

  static {
    findStorage = (value) => (isObject(value) && #storage in value ? value.#storage : undefined);
  }
}

class DeviceMemory extends CUDABuffer {}

/** @param {CUDABuffer} buffer */
function hostViewOf(buffer) {
  const { lifetime } = storageOf(buffer);
  const id = lifetime.liveId('buffer');
  // Throws if the device was reset.
  addon().memoryAddress(id);
  return (lifetime.held ??= addon().hostView(id));
}

class PinnedMemory extends CUDABuffer {
  /**
   * @param {unknown} [byteLength]
   * @param {unknown} [options]
   */
  constructor(byteLength, options) {
    super(ADOPT, allocatePinned(checkByteLength(byteLength), checkDeviceOption(options)));
  }

  get arrayBuffer() {
    return hostViewOf(this);
  }
}

class ManagedMemory extends CUDABuffer {
  /**
   * @param {unknown} [byteLength]
   * @param {unknown} [options]
   */
  constructor(byteLength, options) {
    super(ADOPT, zeroed(allocateManaged(checkByteLength(byteLength), checkDeviceOption(options))));
  }

  get arrayBuffer() {
    return hostViewOf(this);
  }
}

class RegisteredMemory extends CUDABuffer {
  /**
   * @param {unknown} shared
   * @param {unknown} [options]
   */
  constructor(shared, options) {
    if (!isSharedArrayBuffer(shared)) {
      throw typeError('buffer', 'a SharedArrayBuffer, which cannot be detached', shared);
    }
    const device = checkDeviceOption(options);
    const bytes = new Uint8Array(shared);
    if (bytes.length === 0) throw rangeError('buffer.byteLength', '1 or more', 0);
    dropReleasedReferences(addon());
    const storage = new Storage('registered', device, bytes.length);
    storage.lifetime.id = addon().registerHost(storage, device, bytes);
    storage.lifetime.held = shared;
    super(ADOPT, storage);
  }

  get arrayBuffer() {
    return hostViewOf(this);
  }
}

class IpcMemory extends CUDABuffer {
  /** @param {unknown} handle */
  constructor(handle) {
    super(ADOPT, openMemory(handle).storage);
  }

  close() {
    this.dispose();
  }
}

class MappedGLMemory extends CUDABuffer {
  constructor() {
    super(ADOPT, refuseMappedConstruction());
  }
}

/** @returns {never} */
function refuseMappedConstruction() {
  throw new TypeError('A MappedGLMemory comes from withMapped() or mapResources() in cudajs/gl');
}

/** @type {Record<string, Function>} */
const CLASSES = {
  device: DeviceMemory,
  global: DeviceMemory,
  frame: DeviceMemory,
  foreign: DeviceMemory,
  pinned: PinnedMemory,
  managed: ManagedMemory,
  imported: IpcMemory,
  mapped: MappedGLMemory,
};

/**
 * The object that users know a storage by.
 * @param {Storage} storage
 * @returns {CUDABuffer}
 */
function bufferOf(storage) {
  return /** @type {CUDABuffer} */ (
    storage.buffer ?? Reflect.construct(CUDABuffer, [ADOPT, storage], CLASSES[storage.kind])
  );
}

/**
 * A buffer over memory that something else owns, such as a module or a GL object.
 * @param {import('./storage').Kind} kind
 * @param {number} device
 * @param {(storage: Storage) => number} open gives the addon's id for the memory
 */
function bufferOver(kind, device, open) {
  const storage = new Storage(kind, device, 0);
  storage.lifetime.id = open(storage);
  storage.byteLength = addon().memoryCapacity(storage.lifetime.id);
  return { buffer: bufferOf(storage), lifetime: storage.lifetime };
}

exports.CUDABuffer = CUDABuffer;
exports.DeviceMemory = DeviceMemory;
exports.IpcMemory = IpcMemory;
exports.ManagedMemory = ManagedMemory;
exports.MappedGLMemory = MappedGLMemory;
exports.PinnedMemory = PinnedMemory;
exports.RegisteredMemory = RegisteredMemory;
exports.EXACT_SIZE = EXACT_SIZE;
exports.bufferOf = bufferOf;
exports.bufferOver = bufferOver;
exports.checkAllocation = checkAllocation;
exports.findStorage = findStorage;
