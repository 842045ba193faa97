'use strict';

// Loads the addon and a CUDA driver, on first use.

const path = require('node:path');
const { REFERENCES_RELEASED } = require('./abi');
const { sweepAfterCollections } = require('./collection');
const { dropReleasedReferences } = require('./host-references');
const { makeError } = require('./make-error');

/** @import { Native } from './native' */

const EMULATOR = 'libcudajs-emulator.so';

/**
 * What to call when one of the addon's threads reports that a wait has ended, by the wait's id.
 * @type {Map<number, () => void>}
 */
const waitListeners = new Map();

/** @type {Native | undefined} */
let connected;
/** @type {Native | undefined} */
let ready;
/** @type {string | undefined} */
let driverPath;

/** @type {string | undefined} */
let addonFile;
/** @type {any} */
let enums;
let openScopes = 0;

/** A local build if there is one, or else the prebuild for this platform. */
function addonPath() {
  if (process.platform !== 'linux') {
    throw new Error(`cudajs runs on Linux only, and this is ${process.platform}`);
  }
  return (addonFile ??= require('node-gyp-build').path(path.join(__dirname, '../..')));
}

const emulatorPath = () => path.join(path.dirname(addonPath()), EMULATOR);

function wantsEmulator() {
  const { CUDAJS_EMULATE } = process.env;
  if (!CUDAJS_EMULATE || CUDAJS_EMULATE === '0' || CUDAJS_EMULATE === '1')
    return CUDAJS_EMULATE === '1';
  throw new RangeError(`CUDAJS_EMULATE must be 0 or 1, but got '${CUDAJS_EMULATE}'`);
}

const chooseDriver = () =>
  wantsEmulator() ? emulatorPath() : process.env.CUDAJS_DRIVER || 'libcuda.so.1';

/** @returns {Native} */
function connect() {
  /** @type {Native} */
  let native;
  try {
    native = require(addonPath());
  } catch (cause) {
    if (process.platform !== 'linux') throw cause;
    throw new Error('The cudajs addon could not be loaded. Build it with: npm rebuild cudajs', {
      cause,
    });
  }
  native.connect(makeError, (notification) => {
    if (notification === REFERENCES_RELEASED) dropReleasedReferences(native);
    else waitListeners.get(notification)?.();
  });
  return native;
}

/** @returns {Native} the addon alone, for compiling */
function addonWithoutDriver() {
  return (connected ??= connect());
}

/** @returns {Native} the addon, with its driver loaded */
function addon() {
  if (ready) return ready;
  driverPath = addonWithoutDriver().loadDriver(chooseDriver());
  ready = addonWithoutDriver();
  ready.setInScope(openScopes > 0);
  sweepAfterCollections(ready);
  return ready;
}

// The addon waits longer to force a collection while a scope is open. These do not load it.
function noteScopeOpened() {
  if (++openScopes === 1) ready?.setInScope(true);
}

function noteScopeClosed() {
  if (--openScopes === 0) ready?.setInScope(false);
}

/**
 * @param {'CUdevice_attribute' | 'CUfunction_attribute'} name
 * @returns {Record<string, number>} its members
 */
const driverEnum = (name) => (enums ??= require('../../build/api/enums.json'))[name];

function isAvailable() {
  try {
    return addon().deviceCount() > 0;
  } catch {
    return false;
  }
}

/** @param {number} version such as 12040 */
const versionName = (version) => `${Math.floor(version / 1000)}.${(version % 1000) / 10}`;

function loadedDriver() {
  addon();
  return /** @type {string} */ (driverPath);
}

function isEmulated() {
  return driverPath ? path.basename(driverPath) === EMULATOR : wantsEmulator();
}

/** The emulator also stands in for NVRTC and libcudart, since NVIDIA's cannot work with it. */
function standIn() {
  return isEmulated() ? emulatorPath() : undefined;
}

exports.addon = addon;
exports.driverEnum = driverEnum;
exports.isAvailable = isAvailable;
exports.isEmulated = isEmulated;
exports.noteScopeClosed = noteScopeClosed;
exports.noteScopeOpened = noteScopeOpened;
exports.waitListeners = waitListeners;
exports.addonWithoutDriver = addonWithoutDriver;
exports.standIn = standIn;
exports.loadedDriver = loadedDriver;
exports.addonPath = addonPath;
exports.versionName = versionName;
