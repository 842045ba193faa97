'use strict';

// Loads the addon and a CUDA driver, on first use.

const path = require('node:path');
const { makeError } = require('./error');

/** @import { Native } from './native' */

const BUILD_FOLDER = path.join(__dirname, '../build/Release');
const EMULATOR = path.join(BUILD_FOLDER, 'libcudajs-emulator.so');

/** How a copy or fill is ordered against earlier work on its buffers. src/copy.c explains each. */
const Order = Object.freeze({ QUEUED: 0, FOLLOWING: 1, BLOCKING: 2 });

/** What the addon's threads can tell JavaScript. The module concerned sets each handler. */
const news = {
  /** @type {(waitId: number) => void} */
  waitEnded() {},
  keepsakesSpent() {},
};

/** @type {Native | undefined} */
let connected;
/** @type {Native | undefined} */
let ready;
/** @type {string | undefined} */
let driverPath;

function chooseDriver() {
  const { CUDAJS_EMULATE, CUDAJS_DRIVER } = process.env;
  if (CUDAJS_EMULATE === '1') return EMULATOR;
  if (CUDAJS_EMULATE && CUDAJS_EMULATE !== '0') {
    throw new RangeError(`CUDAJS_EMULATE must be 0 or 1, but got '${CUDAJS_EMULATE}'`);
  }
  return CUDAJS_DRIVER || 'libcuda.so.1';
}

/** @returns {Native} */
function connect() {
  if (process.platform !== 'linux') {
    throw new Error(`cudajs runs on Linux only, and this is ${process.platform}`);
  }
  const file = path.join(BUILD_FOLDER, 'cudajs.node');
  /** @type {Native} */
  let native;
  try {
    native = require(file);
  } catch (cause) {
    throw new Error(`${file} could not be loaded. Build it with: npm rebuild cudajs`, { cause });
  }
  native.connect(makeError, (id) => (id ? news.waitEnded(id) : news.keepsakesSpent()));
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
  require('./collection').sweepAfterCollections(ready);
  return ready;
}

/**
 * @param {'CUdevice_attribute' | 'CUfunction_attribute'} name
 * @returns {Record<string, number>} its members
 */
const driverEnum = (name) => require('../build/api/enums.json')[name];

function isAvailable() {
  try {
    return addon().deviceCount() > 0;
  } catch {
    return false;
  }
}

function loadedDriver() {
  addon();
  return /** @type {string} */ (driverPath);
}

function isEmulated() {
  return (driverPath ?? chooseDriver()) === EMULATOR;
}

/** The library that has to stand in for NVRTC and libcudart, if the driver works only with its own. */
function standIn() {
  return isEmulated() ? EMULATOR : undefined;
}

exports.Order = Order;
exports.addon = addon;
exports.driverEnum = driverEnum;
exports.isAvailable = isAvailable;
exports.isEmulated = isEmulated;
exports.news = news;
exports.addonWithoutDriver = addonWithoutDriver;
exports.standIn = standIn;
exports.loadedDriver = loadedDriver;
