'use strict';

const { randomUUID } = require('node:crypto');
const { capturing } = require('../device/capturing');
const { checkDevice } = require('../device/device');
const { identityOf } = require('../device/device-properties');
const { viewOf } = require('../memory/operand');
const { ADOPT, Lifetime, Resource, unscoped } = require('../native/lifetime');
const { checkStream } = require('../stream/stream-argument');
const { checkInteger, checkOptions, checkSignal, disposedError } = require('../util/check');
const { checkType } = require('../util/dtype');
const { Changes } = require('./changes');
const { closeEnd } = require('./closing');
const { Listener } = require('./listener');
const { checkMeta } = require('./meta');
const { Ring } = require('./ring');
const { Slot } = require('./slot');
const { Spare } = require('./spare');
const { MAX_SLOTS, PROTOCOL_VERSION, checkName } = require('./wire');

/** @import { Layout } from './slot' */

/** One being written, one being read, and the newest finished one. */
const DEFAULT_SLOTS = 3;

/** @param {unknown} options */
const checkWaitOptions = (options) => checkSignal(checkOptions(options, ['signal']).signal);

/** The state behind a Channel and its frames. */
class Writer {
  lifetime = new Lifetime();
  changes = new Changes();
  /** @type {Slot[]} */
  slots = [];
  /** @type {Set<Lifetime>} */
  framesInHand = new Set();
  /** Frames come back in the order in which they were handed in, whichever finishes first. */
  returning = Promise.resolve();
  /** The number of frames that were published, and whose work is still waited for. */
  unannounced = 0;
  spare = new Spare();
  /** @type {Error | undefined} */
  failure;
  /** @type {Promise<void> | undefined} */
  closing;

  /**
   * @param {Layout} layout
   * @param {number} size
   */
  constructor(layout, size) {
    this.layout = layout;
    this.ring = new Ring(size);
    const hello = {
      kind: 'hello',
      version: PROTOCOL_VERSION,
      pid: process.pid,
      deviceUuid: identityOf(layout.device).uuid,
      dtype: layout.type.name,
      length: layout.length,
      slots: size,
    };
    const onChange = () => this.changes.notify();
    this.listener = new Listener({ ring: this.ring, slots: this.slots, hello, onChange });
    this.lifetime.onEnd = () => void (this.closing = this.#close());
  }

  checkOpen() {
    if (this.failure) throw this.failure;
    this.lifetime.liveId('channel');
  }

  /**
   * @template T
   * @param {() => T | undefined} attempt
   * @param {AbortSignal | undefined} signal
   */
  until(attempt, signal) {
    return this.changes.until(() => {
      this.checkOpen();
      return attempt();
    }, signal);
  }

  /** @returns {WritableFrame | Promise<WritableFrame> | undefined} undefined if no slot is free */
  takeFrame() {
    const index = this.ring.take();
    if (index === undefined) return undefined;
    // The frame in this slot may prove to be the last, unless a newer one is on its way.
    const isSaved = this.unannounced === 0 && this.ring.isOwed(index);
    try {
      const frame = unscoped(() => new WritableFrame(ADOPT, this, index, isSaved));
      if (!isSaved) return frame;
      return this.spare.save(this.slots[index]).then(() => {
        this.checkOpen();
        return frame;
      });
    } catch (error) {
      this.ring.giveBack(index, true);
      throw error;
    }
  }

  /**
   * @param {number} index
   * @param {Promise<void>} idle
   * @param {string | undefined} metaJson
   */
  announce(index, idle, metaJson) {
    this.unannounced++;
    this.#whenReturned(idle, () => {
      this.unannounced--;
      this.ring.publish(index, metaJson);
    });
  }

  /**
   * Takes back a slot unpublished, and with it the frame that it held, if that can still be had.
   * @param {number} index
   * @param {Promise<void>} idle
   * @param {{ isTouched: boolean, isSaved: boolean }} contents
   */
  giveBack(index, idle, { isTouched, isSaved }) {
    this.#whenReturned(idle, async () => {
      const restores = isSaved && this.ring.isOwed(index);
      if (restores) await this.spare.restore(this.slots[index]);
      this.ring.giveBack(index, restores || !isTouched);
    });
  }

  /**
   * @param {Promise<void>} idle settles when a slot is no longer touched
   * @param {() => void | Promise<void>} next
   */
  #whenReturned(idle, next) {
    // It may reject before its turn comes.
    idle.catch(() => {});
    this.returning = this.returning.then(async () => {
      try {
        await idle;
        if (!this.failure) await next();
      } catch (error) {
        this.fail(/** @type {Error} */ (error));
      }
      this.changes.notify();
    });
  }

  /** @param {Error} error */
  fail(error) {
    this.failure ??= error;
    this.lifetime.end();
  }

  async #close() {
    this.listener.stopListening();
    for (const frame of this.framesInHand) frame.end();
    this.changes.notify();
    await this.returning;
    await this.spare.close();
    // A reader that skips frames still gets the last.
    for (const subscriber of this.ring.subscribers) this.ring.ask(subscriber);
    for (const slot of this.slots) slot.dispose();
    await this.listener.disconnectAll(this.failure?.message);
  }
}

class WritableFrame extends Resource {
  #lifetime;
  #device;
  #array;
  /** Whether the user has had the array, and so may have written to it. */
  #isTouched = false;
  /** @type {{ streamId: number | undefined, metaJson: string | undefined } | undefined} */
  #publication;

  /**
   * @param {unknown} token
   * @param {Writer} writer
   * @param {number} index
   * @param {boolean} isSaved whether the spare gets a copy of what the slot holds
   */
  constructor(token, writer, index, isSaved) {
    if (token !== ADOPT) throw new TypeError('A frame comes from acquire()');
    const slot = writer.slots[index];
    const { storage, array } = slot.lend();
    const view = viewOf(array);
    const lifetime = new Lifetime();
    super(lifetime);
    this.#lifetime = lifetime;
    this.#device = storage.device;
    this.#array = array;

    writer.framesInHand.add(lifetime);
    lifetime.onEnd = () => {
      const publication = this.#publication;
      writer.framesInHand.delete(lifetime);
      const origins = publication ? view.origins() : [];
      const idle = slot.takeBack(storage, publication?.streamId);
      if (!publication)
        return writer.giveBack(index, idle, { isTouched: this.#isTouched, isSaved });
      // A frame that came from failed work ends the channel, which is how its readers learn of it.
      const checked = idle.then(() => view.throwIfFailed(origins));
      writer.announce(index, checked, publication.metaJson);
    };
  }

  get array() {
    this.#isTouched = true;
    return this.#array;
  }

  /** @param {unknown} [options] */
  publish(options) {
    capturing.refuse('publish()');
    const { stream, meta } = checkOptions(options, ['stream', 'meta']);
    const publication = { metaJson: checkMeta(meta), streamId: checkStream(stream, this.#device) };
    if (this.#lifetime.ended) {
      throw disposedError('The frame was published or disposed, or its channel was closed');
    }
    this.#publication = publication;
    this.#lifetime.end();
  }
}

class Channel extends Resource {
  #writer;
  #name;

  /**
   * @param {unknown} token
   * @param {Writer} writer
   * @param {string} name
   */
  constructor(token, writer, name) {
    if (token !== ADOPT) throw new TypeError('A channel comes from createChannel()');
    super(writer.lifetime);
    this.#writer = writer;
    this.#name = name;
  }

  get name() {
    return this.#name;
  }

  get dtype() {
    return this.#writer.layout.type.name;
  }

  get length() {
    return this.#writer.layout.length;
  }

  get device() {
    return this.#writer.layout.device;
  }

  get readers() {
    return this.#writer.ring.subscribers.size;
  }

  /** @param {unknown} [options] */
  async acquire(options) {
    return this.#writer.until(() => this.#writer.takeFrame(), checkWaitOptions(options));
  }

  /**
   * @param {unknown} count
   * @param {unknown} [options]
   */
  async waitForReaders(count, options) {
    const wanted = checkInteger('count', count);
    await this.#writer.until(() => this.readers >= wanted || undefined, checkWaitOptions(options));
  }

  /** @param {unknown} [options] */
  async close(options) {
    await closeEnd(this.#writer, options);
    if (this.#writer.failure) throw this.#writer.failure;
  }
}

/** @param {unknown} options */
async function createChannel(options) {
  const given = checkOptions(options, ['type', 'length', 'slots', 'name', 'device']);
  const type = checkType(given.type);
  const length = checkInteger('length', given.length, 1, Math.floor(2 ** 52 / type.bytes));
  const size = checkInteger('slots', given.slots ?? DEFAULT_SLOTS, 1, MAX_SLOTS);
  const name = checkName(given.name ?? randomUUID());
  const layout = { type, length, device: checkDevice(given.device) };

  const writer = unscoped(() => new Writer(layout, size));
  try {
    while (writer.slots.length < size) writer.slots.push(new Slot(layout));
    for (const slot of writer.slots) slot.clear();
    await writer.listener.listen(name);
  } catch (error) {
    writer.lifetime.end();
    await writer.closing;
    throw error;
  }
  return new Channel(ADOPT, writer, name);
}

exports.createChannel = createChannel;
