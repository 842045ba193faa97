'use strict';

const { checkDevice, checkDeviceOption } = require('../device/device');
const { coverageOf, finished, throwIfCoveredFailed } = require('../device/work');
const { findArrayOperand, findGpuOperand } = require('../memory/operand');
const { findTexels } = require('../memory/texels');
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

/**
 * This thread's default streams, by device.
 * @type {CUDAStream[]}
 */
const defaults = [];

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

  /** @param {unknown} [device] */
  static default(device) {
    const ordinal = checkDevice(device);
    if (defaults[ordinal]?.disposed === false) return defaults[ordinal];
    // A reset has ended the one before.
    if (defaults[ordinal]) stateOfStream(defaults[ordinal]).lifetime.end();
    const lifetime = unscoped(() => new Lifetime());
    lifetime.id = addon().streamDefault(ordinal);
    return (defaults[ordinal] = new CUDAStream(ADOPT, { lifetime, device: ordinal }));
  }

  get #isDefault() {
    return defaults[this.device] === this;
  }

  get #id() {
    return /** @type {number} */ (checkStream(this));
  }

  get #coverage() {
    const { device, lifetime } = stateOfStream(this);
    return coverageOf(device, this.#isDefault ? [lifetime.id, 0] : [lifetime.id]);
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

  /** @type {(target: unknown, source: unknown, options?: unknown) => this} */
  copy2D(target, source, options) {
    return this.#copyBox(2, target, source, options);
  }

  /** @type {(target: unknown, source: unknown, options?: unknown) => this} */
  copy3D(target, source, options) {
    return this.#copyBox(3, target, source, options);
  }

  /** @type {(axes: number, target: unknown, source: unknown, options: unknown) => this} */
  #copyBox(axes, target, source, options) {
    const queue = { axes, streamId: checkQueue(this), device: this.device };
    require('../memory/box-copy').queueBoxCopy(target, source, options, queue);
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
    const uses = arrays.map((array, i) => {
      const texels = findTexels(array);
      const used = texels
        ? texels.access()
        : checkQueuedOperand(`arrays[${i}]`, array).access(true);
      return () =>
        texels ? addon().textureUse(used, id, texels.isSurface) : addon().memoryUse(used, id);
    });
    for (const use of uses) use();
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

  /**
   * The whole thread shares a default stream, so that stays.
   * @override
   */
  dispose() {
    if (!this.#isDefault) super.dispose();
  }
}

exports.CUDAStream = CUDAStream;
exports.forgetBorrowedStream = forgetBorrowedStream;
