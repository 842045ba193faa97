'use strict';

// What the language and Node make of an array or buffer, whose contents they cannot see. Left alone,
// they would take it for an empty object: equal to any other, {} in JSON, and NaN as a number.

/** @import { View } from './view' */

const INSTEAD = 'Use toArray() for its values, or getIpcHandle() to share it';

/** The key of `comparableContents`. A strict comparison follows symbols, and `Object.keys` does not. */
const CONTENTS = Symbol('contents');

/** Shows one property, `values`, which is read from the GPU only when something asks for it. */
class ContentsHandler {
  #view;

  /** @param {View} view */
  constructor(view) {
    this.#view = view;
  }

  ownKeys() {
    return ['values'];
  }

  /** @type {(target: object, key: string | symbol) => PropertyDescriptor | undefined} */
  getOwnPropertyDescriptor(target, key) {
    if (key !== 'values') return undefined;
    return { get: () => this.get(target, key), enumerable: true, configurable: true };
  }

  /** @type {(target: object, key: string | symbol) => unknown} */
  get(target, key) {
    if (key !== 'values') return Reflect.get(target, key);
    const view = this.#view;
    const isOver = view.lifetime.isOver || view.storage.lifetime.isOver;
    // What has been disposed held values that are no longer known, so it equals nothing else.
    return isOver ? Symbol('disposed') : view.read();
  }
}

const EMPTY = {};

/**
 * The value of an own property, through which a deep comparison reaches the elements. A getter on
 * each array would do the same, but would take longer to define than the whole array takes to make.
 * @param {View} view
 */
const comparableContents = (view) => new Proxy(EMPTY, new ContentsHandler(view));

/** @param {string} what */
const jsonError = (what) => new TypeError(`${what} is on the GPU, and has no JSON. ${INSTEAD}`);

/**
 * The body of `Symbol.toPrimitive`.
 * @param {object} object
 * @param {string} hint
 */
function primitiveOf(object, hint) {
  if (hint === 'string') return object.toString();
  throw new TypeError(
    `A ${object.constructor.name} is not a number. Read it first, with at(0) or toArray() of an array`,
  );
}

exports.CONTENTS = CONTENTS;
exports.comparableContents = comparableContents;
exports.jsonError = jsonError;
exports.primitiveOf = primitiveOf;
