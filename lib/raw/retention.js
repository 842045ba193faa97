'use strict';

// Most functions are done with their arguments when they return. These keep pointers into them, so
// their arguments get memory of their own, which lasts until the call that ends what they made.

/** @import { Frame } from './frame' */
/**
 * @typedef {object} Rule
 * @property {RegExp} starts the functions that keep pointers
 * @property {RegExp} ends those that let go, whose last argument is the handle
 * @property {boolean} [takesHandle] whether the handle is the first argument, and not the result
 */

/** @type {Rule[]} */
const RULES = [
  { starts: /^cuLinkCreate$/, ends: /^cuLinkDestroy$/ },
  { starts: /^cu(da)?LibraryLoad/, ends: /^cu(da)?LibraryUnload$/ },
  { starts: /DeviceRegisterAsyncNotification$/, ends: /DeviceUnregisterAsyncNotification$/ },
  { starts: /LogsRegisterCallback$/, ends: /LogsUnregisterCallback$/ },
  { starts: /^nvrtcSetFlowCallback$/, ends: /^nvrtcDestroyProgram$/, takesHandle: true },
];

/** A copy in a graph reads its source at every launch, also from the graph's clones. */
const GRAPH_NODE = /Graph(Add\w*Node|\w*NodeSetParams)/;

/** @type {Map<string, Frame>} */
const framesByHandle = new Map();
/**
 * The bytes of the strings that graphs were given. Nothing shows when the last use of one is over.
 * @type {Map<string, Buffer>}
 */
const graphTexts = new Map();

/** @param {string} text */
const bytesOfText = (text) => Buffer.from(`${text}\0`);

/** @param {string} text */
function lastingBytesOfText(text) {
  const bytes = graphTexts.get(text) ?? bytesOfText(text);
  graphTexts.set(text, bytes);
  return bytes;
}

class Retention {
  #starts;
  #ends;

  /** @param {string} name a function's */
  constructor(name) {
    this.#starts = RULES.findIndex(({ starts }) => starts.test(name));
    this.#ends = RULES.findIndex(({ ends }) => ends.test(name));
    this.outlivesCall = this.#starts >= 0;
    this.bytesOfText = GRAPH_NODE.test(name) ? lastingBytesOfText : bytesOfText;
  }

  /**
   * @param {unknown[]} args
   * @param {Frame} frame
   * @param {unknown} result
   */
  afterSuccess(args, frame, result) {
    if (this.outlivesCall) {
      const handle = RULES[this.#starts].takesHandle ? args[0] : result;
      framesByHandle.set(`${this.#starts} ${handle}`, frame);
    } else if (this.#ends >= 0) {
      framesByHandle.delete(`${this.#ends} ${args.at(-1)}`);
    }
  }
}

exports.Retention = Retention;
exports.bytesOfText = bytesOfText;
