'use strict';

const { Order, addon } = require('./addon');
const { checkInteger, checkOptions, isObject, typeError } = require('./check');
const { checkDevice } = require('./device');
const { checkEvent } = require('./event');
const { Lifetime, Resource } = require('./lifetime');
const { findGpuOperand, findView } = require('./operand');
const { finished } = require('./wait');

/** @import { DType } from './dtype' */

const INT32_LIMIT = 2 ** 31;

/** @type {(stream: unknown) => { lifetime: Lifetime, device: number }} */
let stateOfStream;

/**
 * Reads an optional `stream` option.
 * @param {unknown} stream
 * @param {number} [device] the device that it has to be on
 * @returns {number | undefined} the addon's id
 */
function checkStream(stream, device) {
  if (stream === undefined) return undefined;
  const state = stateOfStream(stream);
  if (device !== undefined && device !== state.device) {
    throw new TypeError(`stream must be on device ${device}, but is on device ${state.device}`);
  }
  return state.lifetime.liveId('stream');
}

/**
 * @param {string} name
 * @param {unknown} value
 * @param {DType} [type] how to see a plain buffer
 */
function checkQueuedOperand(name, value, type) {
  const view = findGpuOperand(value, type);
  if (view) return view;
  const error = typeError(name, 'a CUDAArray or a CUDABuffer', value);
  if (!isObject(value) || !('length' in value || 'byteLength' in value)) throw error;
  throw new TypeError(
    `${error.message}. Ordinary host memory would block the stream's caller: ` +
      'use setAsync() or copyIntoAsync(), or an array over PinnedMemory',
  );
}

class CUDAStream extends Resource {
  #state;

  /** @param {unknown} [options] */
  constructor(options) {
    const { priority = 0, device } = checkOptions(options, ['priority', 'device']);
    const level = checkInteger('priority', priority, -INT32_LIMIT, INT32_LIMIT - 1);
    const state = { device: checkDevice(device), lifetime: new Lifetime() };
    state.lifetime.id = addon().streamCreate(state, state.device, level);
    super(state.lifetime);
    this.#state = state;
  }

  get #id() {
    return this.#state.lifetime.liveId('stream');
  }

  get handle() {
    return addon().streamHandle(this.#id);
  }

  get device() {
    return this.#state.device;
  }

  get priority() {
    return addon().streamPriority(this.#id);
  }

  /**
   * @param {unknown} target
   * @param {unknown} source
   */
  copy(target, source) {
    const to = checkQueuedOperand('target', target, findView(source)?.type);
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
    to.part(0, from.length).copyBytes(from, Order.QUEUED, this.#id);
    return this;
  }

  /**
   * @param {unknown} array
   * @param {unknown} value
   */
  fill(array, value) {
    const view = checkQueuedOperand('array', array);
    view.fill(value, Order.QUEUED, checkStream(this, view.storage.device));
    return this;
  }

  /** @param {unknown} event */
  record(event) {
    const state = checkEvent('event', event);
    addon().eventRecord(state.liveId(), /** @type {number} */ (checkStream(this, state.device)));
    state.wasRecorded = true;
    return this;
  }

  /** @param {unknown} event */
  wait(event) {
    addon().eventWait(checkEvent('event', event).liveId(), this.#id);
    return this;
  }

  /** @param {unknown[]} arrays */
  use(...arrays) {
    const id = this.#id;
    const memories = arrays.map((array, i) =>
      checkQueuedOperand(`arrays[${i}]`, array).access(true),
    );
    for (const memory of memories) addon().memoryUse(memory, id);
    return this;
  }

  query() {
    return addon().streamQuery(this.#id);
  }

  synchronize() {
    addon().streamSynchronize(this.#id);
    return this;
  }

  /** @param {unknown} [options] */
  finished(options) {
    return finished(options, () => addon().waitForStream(this.#id));
  }

  static {
    stateOfStream = (stream) => {
      if (isObject(stream) && #state in stream) return stream.#state;
      throw typeError('stream', 'a CUDAStream', stream);
    };
  }
}

exports.CUDAStream = CUDAStream;
exports.checkStream = checkStream;
