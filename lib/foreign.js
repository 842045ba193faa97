'use strict';

// Memory that another library owns: any object with a numeric `ptr` and `byteLength`.

const { addon, news } = require('./addon');
const { checkInteger, isObject } = require('./check');
const { unscoped } = require('./lifetime');
const { Storage } = require('./storage');

/** @typedef {{ ptr: number, byteLength: number, dispose?: unknown }} Foreign */
/**
 * What the addon holds for as long as the GPU may touch the memory.
 * @typedef {{ source: Foreign, disposeWhenSpent: boolean }} Keepsake
 */

/**
 * Ids, because a Storage as the value would be kept alive by the addon's hold on the key.
 * @type {WeakMap<Foreign, number>}
 */
const ids = new WeakMap();

/**
 * @param {unknown} value
 * @returns {value is Foreign}
 */
const isForeign = (value) => isObject(value) && 'ptr' in value && 'byteLength' in value;

function releaseKeepsakes() {
  for (let spent; (spent = addon().takeReleasedReference());) {
    const { source, disposeWhenSpent } = /** @type {Partial<Keepsake>} */ (spent);
    if (disposeWhenSpent && typeof source?.dispose === 'function') source.dispose();
  }
}
news.keepsakesSpent = releaseKeepsakes;

class ForeignStorage extends Storage {
  #ptr = -1;
  #source;

  /**
   * @param {Foreign} source
   * @param {boolean} isOwned whether disposing this also disposes the source
   */
  constructor(source, isOwned) {
    super('foreign', 0, 0);
    this.buffer = this.#source = source;
    if (isOwned) this.lifetime.onEnd = disposeSource;
    this.liveId();
  }

  /**
   * Its owner may have moved, resized or freed the memory since the last use.
   * @override
   */
  liveId() {
    const id = super.liveId();
    const source = this.#source;
    const { ptr, byteLength } = source;
    if (ptr === this.#ptr && byteLength === this.byteLength) return id;

    checkInteger('ptr', ptr);
    checkInteger('byteLength', byteLength);
    const keepsake = { source, disposeWhenSpent: false };
    const newId = addon().wrapForeign(this, ptr, byteLength, keepsake);
    addon().release(id);
    ids.set(source, newId);
    this.lifetime.held = keepsake;
    this.#ptr = ptr;
    this.lifetime.id = newId;
    this.byteLength = byteLength;
    this.device = addon().memoryDevice(newId);
    releaseKeepsakes();
    return newId;
  }
}

/** @this {import('./lifetime').Lifetime} */
function disposeSource() {
  if (this.held) /** @type {Keepsake} */ (this.held).disposeWhenSpent = true;
  releaseKeepsakes();
}

/**
 * All views of one object share a Storage, so that each sees the others' queued work.
 * @param {Foreign} source
 * @returns {Storage}
 */
function viewForeign(source) {
  const known = addon().ownerOf(ids.get(source) ?? 0);
  return known instanceof Storage ? known : unscoped(() => new ForeignStorage(source, false));
}

/** @param {Foreign} source */
const adoptForeign = (source) => new ForeignStorage(source, true);

exports.adoptForeign = adoptForeign;
exports.isForeign = isForeign;
exports.releaseKeepsakes = releaseKeepsakes;
exports.viewForeign = viewForeign;
