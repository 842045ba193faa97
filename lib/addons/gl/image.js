'use strict';

const { Uint8Buffer } = require('../..');
const { ADOPT, Resource, addon, check, checkStream, findView } = require('../../internal');

const { arrayOf, checkOptions, isMemoryLike, typeError } = check;

/** @import { Lifetime } from '../../internal' */
/** @import { ResourceState } from './resource' */

/** A mapped texture or renderbuffer. Its layout is the GPU's own, so it is copied, not viewed. */
class MappedGLImage extends Resource {
  #resource;
  #lifetime;
  #shape;

  /**
   * @param {unknown} token
   * @param {ResourceState} resource
   * @param {Lifetime} lifetime
   */
  constructor(token, resource, lifetime) {
    if (token !== ADOPT) {
      throw new TypeError('A MappedGLImage comes from withMapped() or mapResources()');
    }
    super(lifetime);
    lifetime.parent = resource.lifetime;
    this.#resource = resource;
    this.#lifetime = lifetime;
    this.#shape = addon().glImageShape(resource.lifetime.id);
  }

  get width() {
    return this.#shape.width;
  }

  get height() {
    return this.#shape.height;
  }

  get depth() {
    return this.#shape.depth;
  }

  get channels() {
    return this.#shape.channels;
  }

  get bytesPerPixel() {
    return this.#shape.bytesPerPixel;
  }

  get byteLength() {
    const { width, height, depth, bytesPerPixel } = this.#shape;
    return width * height * depth * bytesPerPixel;
  }

  /**
   * @param {unknown} source
   * @param {unknown} [options]
   */
  copyFrom(source, options) {
    return this.#copy('source', source, options);
  }

  /**
   * @param {unknown} target
   * @param {unknown} [options]
   */
  copyInto(target, options) {
    return this.#copy('target', target, options);
  }

  /**
   * @param {'source' | 'target'} role
   * @param {unknown} array
   * @param {unknown} options
   */
  #copy(role, array, options) {
    const { device, lifetime } = this.#resource;
    const streamId = checkStream(checkOptions(options, ['stream']).stream, device);
    const view = findView(isMemoryLike(array) ? new Uint8Buffer(array) : arrayOf(array, role));
    if (!view) throw typeError(role, 'a CUDAArray or a CUDABuffer', array);
    if (view.byteLength !== this.byteLength) {
      throw new RangeError(
        `${role} must have the image's ${this.byteLength} bytes, but has ${view.byteLength}`,
      );
    }
    const memory = view.access(role === 'target');
    this.#lifetime.liveId('mapped GL view');
    // An image keeps no record of where its bytes came from, so a call that blocks anyway checks now.
    if (role === 'source' && !streamId) view.throwIfFailed();
    addon().glCopyImage(lifetime.id, streamId, role === 'source', memory, view.byteOffset);
    if (role === 'target') view.forgetOrigins(streamId);
    return this;
  }
}

exports.MappedGLImage = MappedGLImage;
