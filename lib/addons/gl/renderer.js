'use strict';

const { Uint8Buffer } = require('../..');
const { Resource, addon, check, checkDevice, checkStream } = require('../../internal');
const { Blend } = require('./abi');
const { ContextState } = require('./context');
const { checkDrawable, glTypeOf, planGeometry } = require('./geometry');
const { GEOMETRY_SHADERS, IMAGE_SHADERS, ProgramCache, checkNumbers } = require('./program');
const { SharedBuffer } = require('./shared-buffer');
const { sizeOfImage } = require('./tensors');

/** @import { View } from '../../internal' */

const MAX_SIDE = 2 ** 15;
const IDENTITY = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1];
const BLENDS = { none: Blend.NONE, alpha: Blend.ALPHA, add: Blend.ADD };
const POINTS = { mode: 0, corners: 1 };
const LINES = { mode: 1, corners: 2 };
const TRIANGLES = { mode: 4, corners: 3 };
const TRIANGLE_STRIP = 5;

const DRAW_OPTIONS = ['blend', 'shaders', 'uniforms', 'stream'];
const GEOMETRY_OPTIONS = [
  ...['layout', 'attributes', 'indices', 'color', 'transform', 'pointSize', 'depthTest'],
  ...DRAW_OPTIONS,
];
const IMAGE_OPTIONS = ['width', 'height', 'rectangle', ...DRAW_OPTIONS];

/** @param {unknown} color */
function checkColor(color) {
  const [red, green, blue, alpha = 1] = checkNumbers('color', color, 3, 4);
  return Float32Array.of(red, green, blue, alpha);
}

/** @param {SharedBuffer[]} buffers */
const disposerOf = (buffers) => () => buffers.forEach((buffer) => buffer.dispose());

class Renderer extends Resource {
  #context;
  #width;
  #height;
  #frame;
  #programs;
  #texture = 0;
  /** The first is for reading the frame. The rest take the arrays of one draw call. */
  #buffers;
  /**
   * The origins of what has been drawn since the frame was cleared.
   * @type {ReturnType<View['origins']>}
   */
  #origins = [];

  /** @param {unknown} options */
  constructor(options) {
    const given = check.checkOptions(options, ['width', 'height', 'device']);
    const width = check.checkInteger('width', given.width, 1, MAX_SIDE);
    const height = check.checkInteger('height', given.height, 1, MAX_SIDE);
    const context = new ContextState(checkDevice(given.device));
    super(context.lifetime);
    this.#context = context;
    this.#width = width;
    this.#height = height;
    this.#programs = new ProgramCache(context.lifetime.id);
    this.#buffers = [new SharedBuffer(context, 'read-only')];
    context.lifetime.onEnd = disposerOf(this.#buffers);
    try {
      this.#frame = this.#inContext((id) => addon().glCreateFrame(id, width, height));
      this.clear();
    } catch (error) {
      this.dispose();
      throw error;
    }
  }

  get width() {
    return this.#width;
  }

  get height() {
    return this.#height;
  }

  get device() {
    return this.#context.device;
  }

  get glRenderer() {
    return this.#context.renderer;
  }

  /** @param {unknown} [color] */
  clear(color = [0, 0, 0, 1]) {
    const rgba = checkColor(color);
    this.#inContext((id) => addon().glClear(id, rgba));
    this.#origins = [];
    return this;
  }

  /**
   * @param {unknown} vertices
   * @param {unknown} [options]
   */
  drawPoints(vertices, options) {
    return this.#drawGeometry(POINTS, vertices, options);
  }

  /**
   * @param {unknown} vertices
   * @param {unknown} [options]
   */
  drawLines(vertices, options) {
    return this.#drawGeometry(LINES, vertices, options);
  }

  /**
   * @param {unknown} vertices
   * @param {unknown} [options]
   */
  drawTriangles(vertices, options) {
    return this.#drawGeometry(TRIANGLES, vertices, options);
  }

  /**
   * @param {unknown} pixels
   * @param {unknown} [options]
   */
  drawImage(pixels, options) {
    const given = check.checkOptions(options, IMAGE_OPTIONS);
    const { rectangle = [0, 0, this.#width, this.#height], stream } = given;
    const view = checkDrawable('pixels', pixels);
    const size = sizeOfImage('pixels', pixels, given);
    const width = check.checkInteger('width', size.width ?? this.#width, 1, MAX_SIDE);
    const height = check.checkInteger('height', size.height ?? this.#height, 1, MAX_SIDE);
    const channels = view.length / (width * height);
    if (![1, 2, 3, 4].includes(channels)) {
      throw check.rangeError('pixels.length', `1 to 4 times ${width} × ${height}`, view.length);
    }
    const [x, y, across, down] = checkNumbers('rectangle', rectangle, 4);
    const corners = [x, y, x + across, y + down].map((value, i) =>
      i % 2 ? 1 - (2 * value) / this.#height : (2 * value) / this.#width - 1,
    );
    const blend = check.checkChoice('blend', given.blend ?? 'none', BLENDS);

    this.#inContext((id) => {
      const program = this.#programs.get(IMAGE_SHADERS, given.shaders);
      program.setUniforms({ corners }, given.uniforms, true);
      this.#bindAttributes(program.attributes, new Map(), undefined, stream);
      const buffer = this.#load(1, view, stream);
      const type = glTypeOf(view);
      this.#texture = addon().glLoadTexture(
        id,
        this.#texture,
        buffer,
        width,
        height,
        channels,
        type,
      );
      addon().glDraw(id, program.name, TRIANGLE_STRIP, 4, 0, 0, blend, false);
    });
    return this;
  }

  /** @param {unknown} [options] */
  readFrame(options) {
    const { out, stream } = check.checkOptions(options, ['out', 'stream']);
    const length = this.#width * this.#height * 4;
    const frame = out ?? Uint8Buffer.allocUnsafe(length, { device: this.device });
    const target = checkDrawable('out', frame, ['uint8', 'uint8clamped']);
    if (target.length !== length) throw check.rangeError('out.length', `${length}`, target.length);
    this.#withFrame(stream, (view, streamId) => {
      target.copyAfterEarlierWork(view, streamId);
      target.replaceOrigins(this.#origins, streamId);
    });
    return frame;
  }

  readPixels() {
    const pixels = new Uint8Array(this.#width * this.#height * 4);
    this.#withFrame(undefined, (view) => {
      view.readInto(pixels);
      view.throwIfFailed(this.#origins);
    });
    return pixels;
  }

  /**
   * @template T
   * @param {(contextId: number) => T} fn
   */
  #inContext(fn) {
    const id = this.#context.lifetime.liveId('Renderer');
    addon().glEnter(id);
    try {
      return fn(id);
    } finally {
      addon().glLeave(id);
    }
  }

  /**
   * @param {unknown} stream
   * @param {Parameters<SharedBuffer['withView']>[2]} fn
   */
  #withFrame(stream, fn) {
    const [buffer] = this.#buffers;
    const length = this.#width * this.#height * 4;
    const { scene, output } = this.#frame;
    this.#inContext((id) => {
      buffer.reserve(length);
      addon().glReadFrame(id, scene, output, this.#width, this.#height, buffer.name);
      buffer.withView(length, stream, fn);
    });
  }

  /**
   * @param {number} slot
   * @param {View} view
   * @param {unknown} stream
   * @returns {number} the name of the GL buffer that now holds the view's bytes
   */
  #load(slot, view, stream) {
    this.#buffers[slot] ??= new SharedBuffer(this.#context, 'write-discard');
    const name = this.#buffers[slot].load(view, stream);
    const earlier = this.#origins.filter(({ work }) => !work.hasSucceeded);
    this.#origins = [...new Set([...earlier, ...view.origins()])];
    return name;
  }

  /**
   * @param {Map<string, { location: number }>} inputs
   * @param {ReturnType<typeof planGeometry>['sources']} sources
   * @param {Float32Array | undefined} color for shaders that want one and are given no array of it
   * @param {unknown} stream
   * @returns {number} the next free slot
   */
  #bindAttributes(inputs, sources, color, stream) {
    const { id } = this.#context.lifetime;
    /** @type {Map<View, number>} */
    const loaded = new Map();
    for (const [name, { location }] of inputs) {
      const source = sources.get(name);
      if (source) {
        const { view, components, stride, offset } = source;
        const buffer = loaded.get(view) ?? this.#load(loaded.size + 1, view, stream);
        loaded.set(view, buffer);
        addon().glSetAttribute(id, location, buffer, components, glTypeOf(view), stride, offset);
      } else if (name === 'color' && color) {
        addon().glSetConstantAttribute(id, location, color);
      } else {
        throw new TypeError(`The vertex shader reads '${name}'. Give it in layout or attributes`);
      }
    }
    return loaded.size + 1;
  }

  /**
   * @param {{ mode: number, corners: number }} primitive
   * @param {unknown} vertices
   * @param {unknown} options
   */
  #drawGeometry({ mode, corners }, vertices, options) {
    const given = check.checkOptions(options, GEOMETRY_OPTIONS);
    const { stream } = given;
    checkStream(stream, this.device);
    const { sources, order, vertexCount, count } = planGeometry(vertices, given, corners);
    const color = checkColor(given.color ?? [1, 1, 1]);
    const transform = checkNumbers('transform', given.transform ?? IDENTITY, 16);
    const pointSize = checkNumbers('pointSize', given.pointSize ?? 1, 1);
    const blend = check.checkChoice('blend', given.blend ?? 'none', BLENDS);
    const depthTest = check.checkBoolean('depthTest', given.depthTest ?? false);

    this.#inContext((id) => {
      const program = this.#programs.get(GEOMETRY_SHADERS, given.shaders);
      program.setUniforms({ transform, pointSize }, given.uniforms, false);
      if (count === 0) return;
      const slot = this.#bindAttributes(program.attributes, sources, color, stream);
      const indices = order ? this.#load(slot, order, stream) : 0;
      const indexType = order ? glTypeOf(order) : 0;
      addon().glDraw(
        id,
        program.name,
        mode,
        count,
        indices,
        indexType,
        blend,
        depthTest,
        vertexCount,
      );
    });
    return this;
  }
}

exports.Renderer = Renderer;
