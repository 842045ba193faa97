'use strict';

const { Uint8Buffer } = require('../..');
const { addon, checkStream, unscoped, viewOf } = require('../../internal');
const { registerBuffer, withMapped } = require('./resource');

/** @import { ContextState } from './context' */
/** @import { GLResource } from './resource' */
/** @import { View } from '../../internal' */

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
    // The shader that checks 16-bit indices reads them in pairs.
    const capacity = 4 * Math.ceil(Math.max(byteLength, this.#capacity * 1.5) / 4);
    this.dispose();
    addon().glDeleteBuffer(lifetime.id, this.name);
    this.name = 0;
    this.name = addon().glCreateBuffer(lifetime.id, capacity);
    this.#resource = unscoped(() => registerBuffer(this.name, { access: this.#access, device }));
    this.#capacity = capacity;
  }

  /**
   * Maps the buffer, and calls `fn` with its first bytes.
   * @param {number} byteLength
   * @param {unknown} stream
   * @param {(view: View, streamId: number | undefined) => void} fn
   */
  withView(byteLength, stream, fn) {
    const streamId = checkStream(stream);
    withMapped(
      [this.#resource],
      ([memory]) => fn(viewOf(new Uint8Buffer(memory, 0, byteLength)), streamId),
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
    this.withView(source.byteLength, stream, (view, id) => view.copyAfterEarlierWork(source, id));
    return this.name;
  }

  /** Unregisters it. The GL buffer goes with its context. */
  dispose() {
    this.#resource?.dispose();
    this.#capacity = 0;
  }
}

exports.SharedBuffer = SharedBuffer;
