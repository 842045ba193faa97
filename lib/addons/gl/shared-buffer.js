'use strict';

const { Order, addon } = require('../../native/addon');
const { unscoped } = require('../../native/lifetime');
const { findStorage } = require('../../memory/buffer');
const { checkStream } = require('../../stream/stream');
const { View } = require('../../memory/view');
const { registerBuffer, withMapped } = require('./resource');

/** @import { ContextState } from './context' */
/** @import { GLResource } from './resource' */
/** @import { Storage } from '../../memory/storage' */

/** A Renderer's GL buffer, registered with CUDA. It grows to fit. Its context must be current. */
class SharedBuffer {
  name = 0;
  #capacity = 0;
  /** @type {GLResource | undefined} */
  #resource;
  #context;
  #access;

  /**
   * @param {ContextState} context
   * @param {'read-only' | 'write-discard'} access what CUDA does with it
   */
  constructor(context, access) {
    this.#context = context;
    this.#access = access;
  }

  /** @param {number} byteLength */
  reserve(byteLength) {
    if (byteLength <= this.#capacity) return;
    const { lifetime, device } = this.#context;
    const capacity = Math.max(byteLength, Math.ceil(this.#capacity * 1.5));
    this.dispose();
    addon().glDeleteBuffer(lifetime.id, this.name);
    this.name = 0;
    this.name = addon().glCreateBuffer(lifetime.id, capacity);
    this.#resource = unscoped(() => registerBuffer(this.name, { access: this.#access, device }));
    this.#capacity = capacity;
  }

  /**
   * Maps the buffer, and calls `fn` with its start, seen with the type and length of `like`.
   * @param {Pick<View, 'type' | 'length'>} like
   * @param {unknown} stream
   * @param {(view: View, order: number, streamId: number | undefined) => void} fn
   */
  withView({ type, length }, stream, fn) {
    const streamId = checkStream(stream);
    const order = streamId ? Order.FOLLOWING : Order.BLOCKING;
    withMapped(
      [this.#resource],
      ([memory]) => {
        const storage = /** @type {Storage} */ (findStorage(memory));
        fn(new View(storage, type, 0, length, storage.lifetime), order, streamId);
      },
      { stream },
    );
  }

  /**
   * Copies an array in, device to device.
   * @param {View} source
   * @param {unknown} stream
   * @returns {number} the GL name
   */
  load(source, stream) {
    this.reserve(source.byteLength);
    this.withView(source, stream, (view, order, id) => view.copyBytes(source, order, id));
    return this.name;
  }

  /** Unregisters it. The GL buffer goes with its context. */
  dispose() {
    this.#resource?.dispose();
    this.#capacity = 0;
  }
}

exports.SharedBuffer = SharedBuffer;
