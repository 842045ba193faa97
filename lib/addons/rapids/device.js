'use strict';

const { CUDADevice, devices } = require('../..');
const { listOfDevices } = require('../../internal');
const { passForBase } = require('./stand-in');

class Device extends CUDADevice {
  static get numDevices() {
    return devices.length;
  }

  static get activeDeviceId() {
    return CUDADevice.current.id;
  }

  get pciBusId() {
    return super.getProperties().pciBusID;
  }

  /** @override */
  getProperties() {
    const bytes = Buffer.from(this.uuid.replace(/GPU|-/g, ''), 'hex');
    return { ...super.getProperties(), uuid: Uint8Array.from(bytes).buffer };
  }

  /**
   * @override
   * @param {() => unknown} fn
   * @returns {any}
   */
  callInContext(fn) {
    // The old package ignores what `fn` returns, even a promise.
    super.callInContext(typeof fn === 'function' ? () => void fn() : fn);
    return this;
  }
}
passForBase(Device);

/** @type {Device[]} */
const instances = [];

exports.Device = Device;
exports.devices = listOfDevices((ordinal) => (instances[ordinal] ??= new Device(ordinal)));
