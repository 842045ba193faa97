'use strict';

// The state behind a Communicator: its requests to the addon, and how it ends.

const { Lifetime, addon, check, settle, unscoped } = require('../../internal');
const { Goal, Outcome } = require('./abi');
const { ncclError, timeoutError } = require('./error');
const { rowOf } = require('./operations');

const { disposedError } = check;

/** @import { Operation, Place } from './operations' */
/** @typedef {{ name: string, timeout: number, signal?: AbortSignal, streamId?: number }} Settings */

class Session {
  lifetime = unscoped(() => new Lifetime());
  /**
   * Why it ended, unless it was disposed. Once a rank has left a call out, the ranks are out of step.
   * @type {unknown}
   */
  failure;
  /** @type {Promise<void> | undefined} */
  closing;

  /**
   * @param {Place} place
   * @param {number} timeout
   */
  constructor(place, timeout) {
    this.place = place;
    this.timeout = timeout;
  }

  checkOpen() {
    if (this.failure) {
      const reason = Object(this.failure).message ?? this.failure;
      throw ncclError(`The communicator ended earlier: ${reason}`, this.failure);
    }
    if (this.closing) throw disposedError('The communicator has been closed');
    this.lifetime.liveId('communicator');
  }

  /** @param {unknown} reason */
  #fail(reason) {
    if (!this.lifetime.ended) this.failure = reason;
    this.lifetime.end();
  }

  /**
   * Settles only when NCCL no longer touches the arrays, however it ends.
   * @param {number} goal
   * @param {Settings} settings
   * @param {Operation[]} operations
   */
  async request(goal, { name, timeout, signal, streamId }, operations = []) {
    const rows = Float64Array.from(operations.flatMap(rowOf));
    const id = addon().ncclSubmit(this.lifetime.id, goal, timeout, rows, streamId);
    const claims = operations.flatMap(({ source, target, writes }) => [
      source.claim(false, `${name}()`),
      target.claim(writes, `${name}()`),
    ]);
    const abort = () => this.#fail(signal?.reason);
    signal?.addEventListener('abort', abort);
    try {
      await settle(addon().ncclWait(id));
      const { outcome, detail } = addon().ncclOutcome(id);
      if (outcome === Outcome.DONE) return;
      const whose = `${name}() in rank ${this.place.rank}`;
      if (outcome === Outcome.FAILED)
        this.#fail(ncclError(`${whose} failed: ${detail}. NCCL_DEBUG=WARN tells more`));
      if (outcome === Outcome.TIMED_OUT)
        this.#fail(
          timeoutError(
            `${whose} took over ${timeout} ms. Another rank has died, or has not made the same call`,
          ),
        );
      throw this.failure ?? disposedError('The communicator has been disposed');
    } finally {
      signal?.removeEventListener('abort', abort);
      for (const end of claims) end();
      addon().release(id);
    }
  }

  async close() {
    if (this.lifetime.ended) return;
    try {
      await this.request(Goal.CLOSE, { name: 'close', timeout: this.timeout });
    } finally {
      this.lifetime.end();
    }
  }
}

exports.Session = Session;
