'use strict';

// A raw call can free, reset or queue work on things that the classes keep track of. This does what
// is needed before and after such a call, so that the classes' records stay true.

const { addon } = require('../native/addon');
const { Resource } = require('../native/lifetime');
const { CUDAStream, forgetBorrowedStream } = require('../stream/stream');
const { checkQueue } = require('../stream/stream-argument');

/** @import { Prototype } from '../../scripts/api/description' */
/** @import { Frame } from './frame' */

/**
 * Host arrays that the driver has been given to keep, by their addresses.
 * @type {Map<number, unknown>}
 */
const registered = new Map();

/** @param {Frame} frame */
const hostAddressIn = ({ kept: [bytes] }) =>
  ArrayBuffer.isView(bytes) ? addon().rawAddress(bytes) : undefined;

class SideEffects {
  /**
   * @param {string} name
   * @param {Prototype} prototype
   * @param {() => void} synchronizeLegacyStream
   */
  constructor(name, { params }, synchronizeLegacyStream) {
    this.name = name;
    this.synchronizeLegacyStream = synchronizeLegacyStream;
    this.destroys = /(Free|FreeHost|FreeAsync|Destroy|Unload|Unregister|CloseMemHandle)$/.test(
      name,
    );
    this.queuesWork =
      /^cu(da)?(Memcpy|Memset|Launch)/.test(name) ||
      params.some(([, type]) => type === 'CUstream' || type === 'cudaStream_t');
  }

  /**
   * The legacy stream is not ordered with ours, so work on it has to block.
   * @param {Frame} frame
   */
  #blocks({ views, stream }) {
    return this.queuesWork && views.length > 0 && !stream;
  }

  /**
   * @param {unknown[]} args
   * @param {Frame} frame
   * @returns {number | undefined} the device that the call will reset
   */
  before([first], frame) {
    const { name } = this;
    if (this.destroys && first instanceof Resource) {
      throw new TypeError(`${name} cannot end what cudajs holds. Call its dispose()`);
    }
    if (name.endsWith('StreamDestroy')) forgetBorrowedStream(Number(first));
    if (this.#blocks(frame)) for (const view of frame.views) view.synchronize();

    if (name === 'cudaDeviceReset') return addon().deviceCurrent();
    return name === 'cuDevicePrimaryCtxReset' ? Number(first) : undefined;
  }

  /**
   * @param {unknown[]} args
   * @param {Frame} frame
   */
  afterSuccess([first], frame) {
    if (this.#blocks(frame)) {
      this.synchronizeLegacyStream();
    } else if (this.queuesWork && frame.stream instanceof CUDAStream) {
      const stream = checkQueue(frame.stream);
      for (const view of frame.views) addon().memoryUse(view.liveId(), stream);
    } else if (this.name.endsWith('HostRegister')) {
      registered.set(hostAddressIn(frame) ?? Number(first), first);
    } else if (this.name.endsWith('HostUnregister')) {
      registered.delete(hostAddressIn(frame) ?? Number(first));
    }
  }
}

exports.SideEffects = SideEffects;
