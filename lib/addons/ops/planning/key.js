'use strict';

// What a plan is found by. Joining its parts into a string, and hashing that, would take a third of
// the time of a small call.

/** Says what the parts after it are. No value of a user's can pass for one. */
class Mark {
  static #count = 0;
  hash = ++Mark.#count;
}

const float = new Float64Array(1);
const floatHalves = new Int32Array(float.buffer);

/** @param {unknown} part */
function hashOf(part) {
  if (typeof part === 'number') {
    float[0] = part;
    return floatHalves[0] ^ floatHalves[1];
  }
  const text = String(part);
  let hash = 0;
  for (let i = 0; i < text.length; i++) hash = (Math.imul(hash, 31) + text.charCodeAt(i)) | 0;
  return hash;
}

class Key {
  /** @type {unknown[]} */
  #parts = [];
  /** It stays below 2^30, where V8 does not box it. */
  hash = 0;

  /**
   * @param {unknown} part
   * @param {number} hash
   */
  #push(part, hash) {
    this.#parts.push(part);
    const mixed = Math.imul(this.hash ^ hash, 0x9e3779b1);
    this.hash = (mixed ^ (mixed >>> 15)) & 0x3fffffff;
  }

  /** @param {Mark} mark */
  addMark(mark) {
    this.#push(mark, mark.hash);
  }

  /** @param {number} whole */
  addWhole(whole) {
    this.#push(whole, whole | 0);
  }

  /** @param {unknown} value any primitive but a symbol */
  addValue(value) {
    this.#push(value, hashOf(value));
  }

  /** @param {Key} other */
  equals(other) {
    const [own, others] = [this.#parts, other.#parts];
    for (let i = 0; i < own.length; i++) if (!Object.is(own[i], others[i])) return false;
    return own.length === others.length;
  }

  /** @param {string} suffix */
  followedBy(suffix) {
    const key = new Key();
    key.#parts = [...this.#parts];
    key.hash = this.hash;
    key.addValue(suffix);
    return key;
  }
}

exports.Key = Key;
exports.Mark = Mark;
