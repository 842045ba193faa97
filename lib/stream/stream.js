'use strict';

const { checkDevice, checkDeviceOption } = require('../device/device');
const { coverageOf, finished, throwIfCoveredFailed } = require('../device/work');
const { findArrayOperand, findGpuOperand } = require('../memory/operand');
const { Order } = require('../native/abi');
const { addon } = require('../native/addon');
const { ADOPT, Lifetime, unscoped } = require('../native/lifetime');
const { checkInteger, checkOptions, isObject, typeError } = require('../util/check');
const { checkEvent } = require('./event');
const { captureGraph } = require('./graph');
const { StreamHolder, checkQueue, checkStream, stateOfStream } = require('./stream-argument');

/** @import { DType } from '../util/dtype' */

const INT32_LIMIT = 2 ** 31;

/**
 * @param {string} name
 * @param {unknown} value
 * @param {DType} [type] how to see a plain buffer
 */
function checkQueuedOperand(name, value, type) {
  const view = findGpuOperand(value, type, name);
  if (view) return view;
  const error = typeError(name, 'a CUDAArray or a CUDABuffer', value);
  if (!isObject(value) || !('length' in value || 'byteLength' in value)) throw error;
  throw new TypeError(
    `${error.message}. Ordinary host memory would block the stream's caller: ` +
      'use setAsync() or copyIntoAsync(), or an array over PinnedMemory',
  );
}

/** @param {unknown} options */
function createStream(options) {
  const { priority = 0, device } = checkOptions(options, ['priority', 'device']);
  const level = checkInteger('priority', priority, -INT32_LIMIT, INT32_LIMIT - 1);
  const state = { device: checkDevice(device), lifetime: new Lifetime() };
  state.lifetime.id = addon().streamCreate(state, state.device, level);
  return state;
}

/**
 * Streams that others own, by device and handle. Collection could come after the owner has
 * destroyed one, so they stay until they are disposed.
 * @type {Map<string, CUDAStream>}
 */
const borrowed = new Map();

/** @param {number} handle */
function forgetBorrowedStream(handle) {
  for (const [key, stream] of borrowed) if (key.endsWith(` ${handle}`)) stream.dispose();
}

class CUDAStream extends StreamHolder {
  /**
   * @param {unknown} [options]
   * @param {{ lifetime: Lifetime, device: number }} [adopted]
   */
  constructor(options, adopted) {
    super(options === ADOPT && adopted ? adopted : createStream(options));
  }

  /**
   * @param {unknown} handle
   * @param {unknown} [options]
   */
  static fromHandle(handle, options) {
    const raw = checkInteger('handle', handle);
    const device = checkDeviceOption(options);
    const key = `${device} ${raw}`;
    const known = borrowed.get(key);
    if (known && !known.disposed) return known;
    known?.dispose();

    const lifetime = unscoped(() => new Lifetime());
    lifetime.id = addon().streamBorrow(device, raw);
    lifetime.onEnd = () => borrowed.delete(key);
    const stream = new CUDAStream(ADOPT, { lifetime, device });
    borrowed.set(key, stream);
    return stream;
  }

  get #id() {
    return /** @type {number} */ (checkStream(this));
  }

  get #coverage() {
    const { device, lifetime } = stateOfStream(this);
    return coverageOf(device, lifetime.id);
  }

  get handle() {
    return addon().streamHandle(checkQueue(this));
  }

  get device() {
    return stateOfStream(this).device;
  }

  get priority() {
    return addon().streamPriority(checkQueue(this));
  }

  /**
   * @param {unknown} target
   * @param {unknown} source
   */
  copy(target, source) {
    const to = checkQueuedOperand('target', target, findArrayOperand(source, 'source')?.type);
    const from = checkQueuedOperand('source', source, to.type);
    if (from.type !== to.type) {
      throw new TypeError(
        `source must hold ${to.type.name}, as target does, but holds ${from.type.name}. ` +
          'setAsync() converts between types',
      );
    }
    if (from.length > to.length) {
      throw new RangeError(
        `source must fit target's ${to.length} elements, but has ${from.length}`,
      );
    }
    to.part(0, from.length).copyBytes(from, Order.QUEUED, checkQueue(this));
    return this;
  }

  /**
   * @param {unknown} array
   * @param {unknown} value
   */
  fill(array, value) {
    const view = checkQueuedOperand('array', array);
    view.fill(value, Order.QUEUED, checkQueue(this, view.storage.device));
    return this;
  }

  /** @param {unknown} event */
  record(event) {
    const state = checkEvent('event', event);
    addon().eventRecord(state.liveId(), /** @type {number} */ (checkStream(this, state.device)));
    state.wasRecorded = true;
    state.coverage = this.#coverage;
    return this;
  }

  /** @param {unknown} event */
  wait(event) {
    addon().eventWait(checkEvent('event', event).liveId(), this.#id);
    return this;
  }

  /** @param {unknown[]} arrays */
  use(...arrays) {
    const id = checkQueue(this);
    const memories = arrays.map((array, i) =>
      checkQueuedOperand(`arrays[${i}]`, array).access(true),
    );
    for (const memory of memories) addon().memoryUse(memory, id);
    return this;
  }

  /** @param {() => unknown} fn */
  capture(fn) {
    return captureGraph(this, fn);
  }

  query() {
    return addon().streamQuery(this.#id);
  }

  synchronize() {
    addon().streamSynchronize(this.#id);
    throwIfCoveredFailed(this.#coverage);
    return this;
  }

  /** @param {unknown} [options] */
  finished(options) {
    return finished(options, this.#coverage, () => addon().waitForStream(this.#id));
  }
}

exports.CUDAStream = CUDAStream;
exports.forgetBorrowedStream = forgetBorrowedStream;
