'use strict';

// Puts code on a device.

const { checkCovers } = require('../device/compatibility');
const { checkDeviceOption } = require('../device/device');
const { describePtx } = require('../kernel/kernel-info');
const { CUDAModule, makeState } = require('../kernel/module');
const { checkImage } = require('../kernel/module-image');
const { addon, versionName } = require('../native/addon');
const { ADOPT } = require('../native/lifetime');
const { settle } = require('../native/wait');
const { hostBytesOf, typeError } = require('../util/check');
const { explaining } = require('../util/error');
const { inTurns } = require('../util/pacing');
const { decodeModule, isBuiltModule } = require('./module-format');

/** @import { BuiltModule } from './module-format' */

/**
 * @param {number} device
 * @param {Buffer} bytes PTX, a cubin or a fatbin
 * @param {BuiltModule} [built]
 */
function loadImage(device, bytes, built) {
  const { image, ptx } = checkImage(bytes);
  const kernels = built?.kernels ?? (ptx === undefined ? undefined : describePtx(ptx));
  const state = makeState(device, built?.compatibility);
  const made = built
    ? `with CUDA ${versionName(built.nvrtc)}`
    : `as PTX ${/\.version\s+(\S+)/.exec(ptx ?? '')?.[1]}`;
  state.lifetime.id = explaining(
    ['UNSUPPORTED_PTX_VERSION'],
    `The code was built ${made}, which is newer than this driver's CUDA ` +
      `${versionName(addon().driverVersion())}. Upgrade the driver, or build a cubin for this GPU`,
    () => addon().moduleLoad(state, device, image),
  );
  return new CUDAModule(ADOPT, state, kernels, built?.log);
}

/**
 * @param {BuiltModule} built
 * @param {number} device
 */
function loadBuilt(built, device) {
  const cubinRuns = checkCovers(built, device) && built.cubin.length > 0;
  const driver = addon().driverVersion();
  if (Math.floor(built.nvrtc / 1000) > Math.floor(driver / 1000)) {
    throw new RangeError(
      `The module was built with CUDA ${versionName(built.nvrtc)}, and this driver supports ` +
        `CUDA ${versionName(driver)}. Upgrade the driver, or build with an older NVRTC`,
    );
  }
  return loadImage(device, cubinRuns ? built.cubin : built.ptx, built);
}

/**
 * @param {unknown} image
 * @param {unknown} [options]
 */
function loadModule(image, options) {
  const given = typeof image === 'string' ? image : hostBytesOf(image);
  if (given === undefined) throw typeError('image', 'bytes, or a string of PTX', image);
  // A copy, so that what is checked is what is loaded.
  const bytes = Buffer.from(given);
  const device = checkDeviceOption(options);
  return isBuiltModule(bytes) ? loadBuilt(decodeModule(bytes), device) : loadImage(device, bytes);
}

/**
 * The driver loads code only when the device is idle, and blocks until it is.
 * @type {<T>(device: number, load: () => T, signal?: AbortSignal) => Promise<T>}
 */
function loadWhenIdle(device, load, signal) {
  function* steps() {
    yield settle(addon().waitForDevice(device), signal);
    return load();
  }
  return inTurns(steps(), signal);
}

exports.loadBuilt = loadBuilt;
exports.loadModule = loadModule;
exports.loadWhenIdle = loadWhenIdle;
