'use strict';

const { addon, inThisRealm } = require('../native/addon');
const check = require('../util/check');
const { explaining } = require('../util/error');
const { capturing } = require('./capturing');
const { identityOf, propertiesOf } = require('./device-properties');
const { coverageOf, finished, throwIfCoveredFailed } = require('./work');

/** @import { Properties } from './device-properties' */

const DeviceFlags = Object.freeze({
  scheduleAuto: 0,
  scheduleSpin: 1,
  scheduleYield: 2,
  scheduleBlockingSync: 4,
  mapHost: 8,
  lmemResizeToMax: 16,
});
const SCHEDULE_MASK = 7;
const ALL_FLAGS = 31;

/** Properties that tell devices apart, where a larger value is not a better one. */
const IDENTIFYING = /^(name|uuid|luid|pci|gpuPci|computeMode|multiGpuBoardGroupID|.*NumaId)/;

/**
 * @param {Properties} actual
 * @param {Properties} wanted
 * @param {string} field
 */
function satisfies(actual, wanted, field) {
  const need = [wanted[field]].flat();
  const have = [actual[field]].flat();
  const expectedType = typeof have[0];
  if (need.some((value) => typeof value !== expectedType)) {
    throw check.typeError(`properties.${field}`, `a ${expectedType}`, wanted[field]);
  }
  if (field === 'minor' && actual.major > wanted.major) return true;
  if (field === 'minor' && actual.major < wanted.major) return false;
  return need.every((value, i) => (IDENTIFYING.test(field) ? have[i] === value : have[i] >= value));
}

/** @type {(value: object) => number | undefined} */
let ordinalOf;

/**
 * Reads a device argument, which defaults to the current device.
 * @param {unknown} device
 * @returns {number} its ordinal
 */
function checkDevice(device, name = 'device') {
  if (device === undefined) return addon().deviceCurrent();
  const ordinal = check.isObject(device) ? ordinalOf(device) : device;
  if (typeof ordinal !== 'number')
    throw check.typeError(name, 'an ordinal or a CUDADevice', device);
  return check.checkInteger(name, ordinal, 0, addon().deviceCount() - 1);
}

/** @param {unknown} options */
const checkDeviceOption = (options) => checkDevice(check.checkOptions(options, ['device']).device);

/** @param {unknown} peer */
const checkPeer = (peer) => checkDevice(peer ?? null, 'peer');

class CUDADevice {
  #id;

  /**
   * @param {unknown} [id]
   * @param {unknown} [flags]
   */
  constructor(id, flags) {
    this.#id = checkDevice(id, 'id');
    if (flags !== undefined) this.setFlags(flags);
  }

  static get current() {
    return deviceAt(addon().deviceCurrent());
  }

  /** @param {Properties} properties */
  static choose(properties) {
    const all = [...devices].map((device) => device.getProperties());
    const wanted = check.checkOptions(properties, Object.keys(all[0]), 'properties');
    const fields = Object.keys(wanted).filter((field) => wanted[field] !== undefined);
    const scores = all.map(
      (actual) => fields.filter((field) => satisfies(actual, wanted, field)).length,
    );
    return deviceAt(scores.indexOf(Math.max(...scores)));
  }

  /** @param {unknown} id */
  static fromPCIBusId(id) {
    const text = check.checkString('id', id);
    if (!/^([\da-f]{1,8}:)?[\da-f]{1,2}:[\da-f]{1,2}(\.\d)?$/i.test(text)) {
      throw check.rangeError('id', "a PCI bus id such as '0000:3B:00.0'", id);
    }
    const ordinal = explaining(
      ['INVALID_DEVICE', 'INVALID_VALUE'],
      `No visible device is at ${text}`,
      () => addon().deviceByPciBusId(text),
    );
    return deviceAt(ordinal);
  }

  get id() {
    return this.#id;
  }

  get name() {
    return identityOf(this.#id).name;
  }

  get uuid() {
    return identityOf(this.#id).uuid;
  }

  get pciBusName() {
    return identityOf(this.#id).pciBusName;
  }

  getProperties() {
    const properties = { ...propertiesOf(this.#id) };
    for (const [name, value] of Object.entries(properties))
      if (Array.isArray(value)) properties[name] = [...value];
    return properties;
  }

  getFlags() {
    return addon().deviceGetFlags(this.#id) & ~DeviceFlags.mapHost;
  }

  /** @param {unknown} flags */
  setFlags(flags) {
    const bits = check.checkInteger('flags', flags, 0, ALL_FLAGS);
    const schedule = bits & SCHEDULE_MASK;
    if (schedule & (schedule - 1)) {
      throw check.rangeError('flags', 'DeviceFlags with at most one schedule flag', flags);
    }
    addon().deviceSetFlags(this.#id, bits);
    return this;
  }

  memoryInfo() {
    return inThisRealm(addon().deviceMemoryInfo(this.#id));
  }

  activate() {
    addon().deviceActivate(this.#id);
    return this;
  }

  /**
   * @template T
   * @param {() => T} fn
   * @returns {T}
   */
  callInContext(fn) {
    check.checkFunction(fn);
    addon().devicePush(this.#id);
    try {
      return check.checkSynchronous('callInContext', fn());
    } finally {
      addon().devicePop();
    }
  }

  synchronize() {
    capturing.refuse('device.synchronize()');
    addon().deviceSynchronize(this.#id);
    throwIfCoveredFailed(coverageOf(this.#id));
    return this;
  }

  /** @param {unknown} [options] */
  finished(options) {
    return finished(options, coverageOf(this.#id), () => addon().waitForDevice(this.#id));
  }

  reset() {
    capturing.refuse('device.reset()');
    addon().deviceReset(this.#id);
    return this;
  }

  /** @param {unknown} peer */
  canAccessPeerDevice(peer) {
    return addon().deviceCanAccessPeer(this.#id, checkPeer(peer));
  }

  /** @param {unknown} peer */
  enablePeerAccess(peer) {
    addon().deviceSetPeerAccess(this.#id, checkPeer(peer), true);
    return this;
  }

  /** @param {unknown} peer */
  disablePeerAccess(peer) {
    addon().deviceSetPeerAccess(this.#id, checkPeer(peer), false);
    return this;
  }

  [Symbol.for('nodejs.util.inspect.custom')]() {
    return `CUDADevice { id: ${this.#id}, name: '${this.name}' }`;
  }

  static {
    ordinalOf = (value) => (#id in value ? value.#id : undefined);
  }
}

/** @type {CUDADevice[]} */
const instances = [];

/** @param {number} ordinal */
function deviceAt(ordinal) {
  return (instances[ordinal] ??= new CUDADevice(ordinal));
}

/**
 * A list that loads the driver when it is first read.
 * @template T
 * @param {(ordinal: number) => T} itemAt
 * @returns {ArrayLike<T> & Iterable<T>}
 */
function listOfDevices(itemAt) {
  const list = {
    get length() {
      return addon().deviceCount();
    },
    *[Symbol.iterator]() {
      for (let i = 0; i < addon().deviceCount(); i++) yield itemAt(i);
    },
    [Symbol.for('nodejs.util.inspect.custom')]() {
      return Array.from({ length: addon().deviceCount() }, (_, i) => itemAt(i));
    },
  };
  /** @type {(key: string | symbol) => boolean} */
  const isOrdinal = (key) =>
    typeof key === 'string' && /^(0|[1-9]\d*)$/.test(key) && Number(key) < list.length;
  return new Proxy(Object.freeze(list), {
    get: (_, key) => (isOrdinal(key) ? itemAt(Number(key)) : Reflect.get(list, key)),
    has: (_, key) => isOrdinal(key) || key in list,
  });
}

const devices = listOfDevices(deviceAt);

exports.CUDADevice = CUDADevice;
exports.DeviceFlags = DeviceFlags;
exports.checkDevice = checkDevice;
exports.checkDeviceOption = checkDeviceOption;
exports.devices = devices;
exports.listOfDevices = listOfDevices;
