'use strict';

// An array of structs on the GPU, which is filled from objects and read back as objects.

const { wrap } = require('../array/array');
const { viewFromArguments } = require('../array/array-source');
const { AS_ARRAY } = require('../memory/array-protocol');
const { findGpuOperand, viewOf } = require('../memory/operand');
const { disposingOnError } = require('../memory/storage');
const { View } = require('../memory/view');
const { ADOPT, Lifetime, Resource } = require('../native/lifetime');
const {
  checkInteger,
  checkOptions,
  isPlainObject,
  rangeError,
  typeError,
} = require('../util/check');
const { DTYPES } = require('../util/dtype');
const { atOnce, inTurns } = require('../util/pacing');
const { clampRange, toInteger } = require('../util/range');

/** @import { CUDAArray } from '../array/array' */
/** @import { Layout } from './struct-layout' */

/** About a millisecond of converting, after which a promised form may let the event loop turn. */
const BYTES_IN_A_TURN = 2 ** 15;

/**
 * Visits each struct, and pauses now and then.
 * @param {Layout} layout
 * @param {Uint8Array} bytes
 * @param {(index: number, offset: number) => unknown} visit
 */
function* visiting({ type: { byteLength } }, bytes, visit) {
  const inATurn = Math.ceil(BYTES_IN_A_TURN / byteLength);
  for (let i = 0; i * byteLength < bytes.length; i++) {
    if (i > 0 && i % inATurn === 0) yield;
    visit(i, i * byteLength);
  }
}

class StructArray extends Resource {
  #layout;
  #bytes;

  /**
   * @param {unknown} token
   * @param {Layout} layout
   * @param {CUDAArray} bytes
   */
  constructor(token, layout, bytes) {
    if (token !== ADOPT) throw new TypeError("A StructArray comes from a struct's array()");
    super(viewOf(bytes).lifetime);
    this.#layout = layout;
    this.#bytes = bytes;
  }

  get type() {
    return this.#layout.type;
  }

  get bytes() {
    return this.#bytes;
  }

  get length() {
    return this.#bytes.length / this.#layout.type.byteLength;
  }

  get device() {
    return this.#bytes.device;
  }

  [AS_ARRAY]() {
    return this.#bytes;
  }

  /** @param {unknown} index */
  at(index) {
    const view = viewOf(this.#bytes);
    view.liveId();
    const relative = toInteger(index);
    const at = relative < 0 ? this.length + relative : relative;
    if (at < 0 || at >= this.length) return undefined;
    const { byteLength } = this.#layout.type;
    return this.#layout.read(
      /** @type {Uint8Array} */ (view.part(at * byteLength, byteLength).read()),
      0,
    );
  }

  /** @type {(begin?: unknown, end?: unknown) => StructArray} */
  subarray(begin, end) {
    const { byteLength } = this.#layout.type;
    const [first, last] = clampRange(this.length, begin, end);
    return new StructArray(
      ADOPT,
      this.#layout,
      this.#bytes.subarray(first * byteLength, last * byteLength),
    );
  }

  /** @type {(objects: unknown, offset?: unknown) => void} */
  set(objects, offset) {
    const { steps, bytes, start } = this.#encoding(objects, offset);
    atOnce(steps);
    this.#bytes.set(bytes, start);
  }

  /**
   * @param {unknown} objects
   * @param {unknown[]} rest offset, then options
   */
  async setAsync(objects, ...rest) {
    const [offset, given] = isPlainObject(rest[0]) ? [0, rest[0]] : rest;
    const options = checkOptions(given, ['stream', 'signal']);
    const { steps, bytes, start } = this.#encoding(objects, offset);
    await inTurns(steps);
    await this.#bytes.setAsync(bytes, start, options);
  }

  toArray() {
    const { steps, objects } = this.#decoding(this.#bytes.toArray());
    atOnce(steps);
    return objects;
  }

  /** @param {unknown} [options] */
  async toArrayAsync(options) {
    const { steps, objects } = this.#decoding(await this.#bytes.toArrayAsync(options));
    await inTurns(steps);
    return objects;
  }

  /**
   * @param {unknown} objects
   * @param {unknown} offset
   */
  #encoding(objects, offset = 0) {
    if (!Array.isArray(objects)) throw typeError('objects', 'an array of objects', objects);
    const first = checkInteger('offset', offset, 0, this.length);
    const count = checkInteger('objects.length', objects.length, 0, this.length - first);
    const layout = this.#layout;
    const target = { bytes: new Uint8Array(count * layout.type.byteLength) };
    const steps = visiting(layout, target.bytes, (i, at) =>
      layout.write(objects[i], `objects[${i}]`, target, at),
    );
    return { steps, bytes: target.bytes, start: first * layout.type.byteLength };
  }

  /** @param {any} bytes */
  #decoding(bytes) {
    const layout = this.#layout;
    /** @type {unknown[]} */
    const objects = [];
    return {
      steps: visiting(layout, bytes, (_, at) => objects.push(layout.read(bytes, at))),
      objects,
    };
  }

  [Symbol.for('nodejs.util.inspect.custom')]() {
    return `StructArray(${this.length}) on device ${this.device}${this.disposed ? ' <disposed>' : ''}`;
  }
}

/** @type {(layout: Layout, view: View) => StructArray} */
function structsOver(layout, view) {
  const { byteLength, alignment } = layout.type;
  if (view.byteLength % byteLength !== 0)
    throw rangeError(
      "source's byteLength",
      `a multiple of the struct's ${byteLength}`,
      view.byteLength,
    );
  if (view.peekAddress() % alignment !== 0)
    throw rangeError("source's address", `a multiple of ${alignment}`, view.peekAddress());
  const bytes = new View(
    view.storage,
    DTYPES.uint8,
    view.byteOffset,
    view.byteLength,
    new Lifetime(),
  );
  return new StructArray(ADOPT, layout, wrap(bytes));
}

/** @type {(layout: Layout, source: unknown, options: unknown) => StructArray} */
function makeStructArray(layout, source, options) {
  if (typeof source !== 'number' && !Array.isArray(source)) {
    const view = findGpuOperand(source, undefined, 'source');
    if (!view)
      throw typeError(
        'source',
        'a length, an array of objects, a CUDAArray or a CUDABuffer',
        source,
      );
    if (options !== undefined)
      throw new TypeError('A view of a buffer allocates nothing, and takes no options');
    return structsOver(layout, view);
  }
  const { byteLength } = layout.type;
  const most = Math.floor(Number.MAX_SAFE_INTEGER / byteLength);
  const length = checkInteger('length', Array.isArray(source) ? source.length : source, 0, most);
  const view = viewFromArguments(DTYPES.uint8, length * byteLength, options);
  const array = new StructArray(ADOPT, layout, wrap(view));
  if (Array.isArray(source)) disposingOnError(view, () => array.set(source));
  return array;
}

exports.makeStructArray = makeStructArray;
