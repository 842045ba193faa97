'use strict';

// Memory that another library owns: any object with a numeric `ptr` and `byteLength`.

const { addon } = require('../native/addon');
const { dropReleasedReferences } = require('../native/host-references');
const { unscoped } = require('../native/lifetime');
const { checkInteger } = require('../util/check');
const { Storage } = require('./storage');

/** @typedef {{ ptr: number, byteLength: number, dispose?: unknown }} Foreign */
/** @import { HostReference } from '../native/host-references' */

/**
 * The addon keeps each key alive until its Storage is collected. A Storage as the value would
 * therefore never be collected, so the values are ids.
 * @type {WeakMap<Foreign, number>}
 */
const ids = new WeakMap();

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
    const reference = { source };
    const newId = addon().wrapForeign(this, ptr, byteLength, reference);
    addon().release(id);
    ids.set(source, newId);
    this.lifetime.held = reference;
    this.#ptr = ptr;
    this.lifetime.id = newId;
    this.byteLength = byteLength;
    this.device = addon().memoryDevice(newId);
    dropReleasedReferences(addon());
    return newId;
  }
}

/**
 * Disposes the source once the GPU has finished with it.
 * @this {import('../native/lifetime').Lifetime}
 */
function disposeSource() {
  const reference = /** @type {(HostReference & { source: Foreign }) | undefined} */ (this.held);
  if (reference) {
    const { source } = reference;
    reference.onRelease = () => typeof source.dispose === 'function' && source.dispose();
  }
  dropReleasedReferences(addon());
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
exports.viewForeign = viewForeign;
