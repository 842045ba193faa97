'use strict';

const { randomUUID } = require('node:crypto');
const { capturing } = require('../device/capturing');
const { checkDevice } = require('../device/device');
const { identityOf } = require('../device/device-properties');
const { viewOf } = require('../memory/operand');
const { ADOPT, Lifetime, Resource, unscoped } = require('../native/lifetime');
const { checkStream } = require('../stream/stream-argument');
const {
  checkInteger,
  checkOptions,
  checkSignal,
  disposedError,
  rangeError,
  typeError,
} = require('../util/check');
const { checkType } = require('../util/dtype');
const { Changes } = require('./changes');
const { Listener } = require('./listener');
const { Ring } = require('./ring');
const { Slot } = require('./slot');
const { MAX_META_BYTES, MAX_SLOTS, PROTOCOL_VERSION, checkName } = require('./wire');

/** @import { Layout } from './slot' */

/** One being written, one being read, and the newest finished one. */
const DEFAULT_SLOTS = 3;

/**
 * A copy, since the frame is announced later.
 * @param {unknown} meta
 */
function checkMeta(meta) {
  if (meta === undefined) return undefined;
  const text = JSON.stringify(meta);
  if (text === undefined) throw typeError('meta', 'a value that JSON can hold', meta);
  const bytes = Buffer.byteLength(text);
  if (bytes <= MAX_META_BYTES) return JSON.parse(text);
  throw rangeError("meta's JSON", `at most ${MAX_META_BYTES} bytes long`, bytes);
}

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

  /**
   * @template T
   * @param {() => T | undefined} attempt
   * @param {AbortSignal | undefined} signal
   */
  until(attempt, signal) {
    return this.changes.until(() => {
      if (this.failure) throw this.failure;
      this.lifetime.liveId('channel');
      return attempt();
    }, signal);
  }

  /**
   * @param {Promise<void>} idle settles when a slot is no longer touched
   * @param {() => void} next
   */
  whenReturned(idle, next) {
    const outcome = idle.then(
      () => undefined,
      (error) => error,
    );
    this.returning = this.returning.then(async () => {
      const error = await outcome;
      if (error) this.fail(error);
      if (!this.failure) next();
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
  /** @type {{ streamId: number | undefined, meta: unknown } | undefined} */
  #publication;

  /**
   * @param {unknown} token
   * @param {Writer} writer
   * @param {number} index
   */
  constructor(token, writer, index) {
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
      // A frame that came from failed work ends the channel, which is how its readers learn of it.
      writer.whenReturned(
        idle.then(() => view.throwIfFailed(origins)),
        () =>
          publication ? writer.ring.publish(index, publication.meta) : writer.ring.giveBack(index),
      );
    };
  }

  get array() {
    return this.#array;
  }

  /** @param {unknown} [options] */
  publish(options) {
    capturing.refuse('publish()');
    const { stream, meta } = checkOptions(options, ['stream', 'meta']);
    const publication = { meta: checkMeta(meta), streamId: checkStream(stream, this.#device) };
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
    const writer = this.#writer;
    return writer.until(() => {
      const index = writer.ring.take();
      if (index === undefined) return undefined;
      try {
        return unscoped(() => new WritableFrame(ADOPT, writer, index));
      } catch (error) {
        writer.ring.giveBack(index);
        throw error;
      }
    }, checkWaitOptions(options));
  }

  /**
   * @param {unknown} count
   * @param {unknown} [options]
   */
  async waitForReaders(count, options) {
    const wanted = checkInteger('count', count);
    await this.#writer.until(() => this.readers >= wanted || undefined, checkWaitOptions(options));
  }

  async close() {
    this.dispose();
    await this.#writer.closing;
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
