'use strict';

const { unscoped } = require('../native/lifetime');
const { CUDAStream } = require('../stream/stream');
const { checkStream } = require('../stream/stream-argument');
const { Slot } = require('./slot');

/**
 * Holds a copy of the newest frame while the writer has that frame's slot, in case no newer one
 * follows. It takes its memory on first use, which most channels never come to.
 */
class Spare {
  /** @type {Slot | undefined} */
  #slot;
  /** @type {CUDAStream | undefined} */
  #stream;
  #saved = Promise.resolve();

  /** @param {Slot} source */
  async #copy(source) {
    // The caller may be inside a capture, where nothing can be allocated.
    await undefined;
    this.#stream ??= unscoped(() => new CUDAStream({ device: source.layout.device }));
    this.#slot ??= new Slot(source.layout);
    await this.#slot.copyFrom(source, checkStream(this.#stream));
  }

  /**
   * A failure matters only if the copy is ever needed, so it is `restore` that reports it.
   * @param {Slot} source
   */
  save(source) {
    this.#saved = this.#copy(source);
    return this.#saved.catch(() => {});
  }

  /** @param {Slot} target */
  async restore(target) {
    await this.#saved;
    await target.copyFrom(/** @type {Slot} */ (this.#slot), checkStream(this.#stream));
  }

  async close() {
    await this.#saved.catch(() => {});
    this.#slot?.dispose();
    this.#stream?.dispose();
  }
}

exports.Spare = Spare;
