'use strict';

const net = require('node:net');
const { constants } = require('node:os');
const { deviceWithUuid } = require('../memory/ipc');
const { addon } = require('../native/addon');
const { ADOPT, Lifetime, Resource, unscoped } = require('../native/lifetime');
const {
  checkBoolean,
  checkChoice,
  checkInteger,
  checkOptions,
  checkSignal,
  checkString,
} = require('../util/check');
const { sleep } = require('../util/clock');
const { DTYPES } = require('../util/dtype');
const { CUDAError } = require('../util/error');
const { Changes } = require('./changes');
const { Slot } = require('./slot');
const wire = require('./wire');

/** @import { Announcement } from './ring' */

const CHUNK_BYTES = 2 ** 14;
const LONGEST_POLL_MILLISECONDS = 32;

/** The connection behind a ChannelReader. */
class Reader {
  lifetime = new Lifetime();
  changes = new Changes();
  /** @type {Slot[]} */
  slots = [];
  /** @type {Announcement[]} */
  queue = [];
  /** @type {Lifetime | undefined} */
  frameInHand;
  /** Settles when every frame that was let go has been given back to the writer. */
  releasing = Promise.resolve();
  /**
   * Set once no more frames will come.
   * @type {{ error?: unknown } | undefined}
   */
  ending;
  /** @type {Promise<void> | undefined} */
  closing;

  /**
   * The slots that were announced and not yet released.
   * @type {Set<number>}
   */
  #held = new Set();
  #parser = new wire.MessageParser();
  #buffer = Buffer.alloc(CHUNK_BYTES);
  #writer = 'its writer';
  #descriptor;
  #socket;

  /** @param {string} name */
  constructor(name) {
    this.name = name;
    this.#descriptor = wire.openSocket(name, false);
    const onread = {
      buffer: this.#buffer,
      callback: (/** @type {number} */ bytes) => this.#receive(bytes, []),
    };
    const options = /** @type {net.SocketConstructorOpts} */ ({ fd: this.#descriptor, onread });
    // Node's reads would drop the greeting's descriptors. With `onread`, pausing really stops them.
    this.#socket = new net.Socket(options).pause();
    this.#socket.on('error', () => {}).on('close', () => this.#lose());
    this.lifetime.onEnd = () => void (this.closing = this.#close());
  }

  /**
   * @param {boolean} latest
   * @param {AbortSignal | undefined} signal
   */
  async join(latest, signal) {
    if (!wire.peerIsThisUser(this.#descriptor)) {
      throw wire.channelError(`The channel '${this.name}' belongs to another user`);
    }
    this.send({ kind: 'join', version: wire.PROTOCOL_VERSION, latest });
    for (let delay = 1; ; delay = Math.min(2 * delay, LONGEST_POLL_MILLISECONDS)) {
      /** @type {number[]} */
      const descriptors = [];
      const bytes = addon().socketReceive(this.#descriptor, this.#buffer, descriptors);
      if (bytes > 0) this.#receive(bytes, descriptors);
      else if (bytes !== -constants.errno.EAGAIN) this.#lose();
      for (const descriptor of descriptors) addon().closeDescriptor(descriptor);

      if (this.layout) return void this.#socket.resume();
      if (this.ending) {
        throw this.ending.error ?? wire.channelError(`The channel '${this.name}' has closed`);
      }
      await sleep(delay);
      signal?.throwIfAborted();
    }
  }

  /**
   * A failed write of Node's would close the socket on frames that are still unread.
   * @param {object} message
   */
  send(message) {
    if (!this.#socket.destroyed) wire.sendNow(this.#descriptor, message);
  }

  /**
   * @param {number} slot
   * @param {Promise<void>} idle settles when this process no longer touches it
   */
  release(slot, idle) {
    const done = idle.then(
      () => {
        this.#held.delete(slot);
        this.send({ kind: 'release', slot });
      },
      (error) => this.#end(error),
    );
    this.releasing = this.releasing.then(() => done);
  }

  /**
   * @param {number} bytes
   * @param {number[]} descriptors
   */
  #receive(bytes, descriptors) {
    try {
      for (const message of this.#parser.read(this.#buffer.subarray(0, bytes))) {
        if (!this.ending) this.#handle(message, descriptors);
      }
    } catch (cause) {
      const problem = /** @type {Error} */ (cause).message;
      const text = `The channel '${this.name}' cannot be read: ${problem}`;
      this.#end(cause instanceof CUDAError ? cause : wire.channelError(text, cause));
    }
    this.changes.notify();
    return true;
  }

  /**
   * @param {Record<string, unknown>} message
   * @param {number[]} descriptors
   */
  #handle(message, descriptors) {
    const { kind, error, meta } = message;
    if (kind === 'end') {
      const text = `The channel '${this.name}' failed in ${this.#writer}: ${error}`;
      this.#end(error === undefined ? undefined : wire.channelError(text));
    } else if (kind === 'hello' && !this.layout) {
      this.#openSlots(message, descriptors);
    } else if (kind === 'frame' && this.layout) {
      const slot = checkInteger('slot', message.slot, 0, this.slots.length - 1);
      if (this.#held.has(slot)) throw new Error(`Slot ${slot} came twice`);
      this.#held.add(slot);
      this.queue.push({ slot, sequence: checkInteger('sequence', message.sequence), meta });
    } else {
      throw new Error('A message is out of place');
    }
  }

  /**
   * @param {Record<string, unknown>} hello
   * @param {number[]} descriptors
   */
  #openSlots(hello, descriptors) {
    const version = checkInteger('version', hello.version, 1);
    if (version > wire.PROTOCOL_VERSION) {
      throw new Error(`It has protocol ${version}. Upgrade cudajs in this process`);
    }
    const size = checkInteger('slots', hello.slots, 1, wire.MAX_SLOTS);
    if (descriptors.length !== size) {
      throw new Error(`Only ${descriptors.length} of ${size} descriptors came. Check ulimit -n`);
    }
    const layout = {
      type: checkChoice('dtype', hello.dtype, DTYPES),
      length: checkInteger('length', hello.length, 1),
      device: deviceWithUuid(checkString('deviceUuid', hello.deviceUuid), 'channel'),
    };
    for (const descriptor of descriptors) this.slots.push(new Slot(layout, descriptor));
    if (Number.isInteger(hello.pid)) this.#writer = `process ${hello.pid}`;
    this.layout = layout;
  }

  #lose() {
    const text = `The channel '${this.name}' broke: ${this.#writer} ended without closing it`;
    this.#end(wire.channelError(text));
  }

  /** @param {unknown} [error] */
  #end(error) {
    this.ending ??= { error };
    this.changes.notify();
  }

  async #close() {
    this.frameInHand?.end();
    this.#end();
    // The writer takes a closed socket to mean that nothing here still reads its slots.
    await this.releasing;
    this.#socket.destroy();
    for (const slot of this.slots) slot.dispose();
  }
}

class ReceivedFrame extends Resource {
  /**
   * @param {unknown} token
   * @param {Reader} reader
   * @param {Announcement} announcement
   */
  constructor(token, reader, { slot, sequence, meta }) {
    if (token !== ADOPT) throw new TypeError('A frame comes from iterating a channel');
    const { storage, array } = reader.slots[slot].lend();
    const lifetime = new Lifetime();
    super(lifetime);
    reader.frameInHand = lifetime;
    lifetime.onEnd = () => reader.release(slot, reader.slots[slot].takeBack(storage));
    this.array = array;
    this.sequence = sequence;
    this.meta = meta;
  }
}

/**
 * @param {Reader} reader
 * @param {boolean} latest
 * @param {AbortSignal | undefined} signal
 */
async function* framesOf(reader, latest, signal) {
  const next = () => {
    if (reader.lifetime.ended) return null;
    const announcement = reader.queue.shift();
    if (announcement) return unscoped(() => new ReceivedFrame(ADOPT, reader, announcement));
    if (reader.ending?.error) throw reader.ending.error;
    return reader.ending && null;
  };
  try {
    for (;;) {
      reader.frameInHand?.end();
      if (latest) reader.releasing.then(() => reader.send({ kind: 'ask' }));
      const frame = await reader.changes.until(next, signal);
      if (!frame) return;
      yield frame;
    }
  } finally {
    reader.lifetime.end();
  }
}

class ChannelReader extends Resource {
  #reader;
  #frames;

  /**
   * @param {unknown} token
   * @param {Reader} reader
   * @param {AsyncGenerator<ReceivedFrame>} frames
   */
  constructor(token, reader, frames) {
    if (token !== ADOPT) throw new TypeError('A reader comes from openChannel()');
    super(reader.lifetime);
    this.#reader = reader;
    this.#frames = frames;
  }

  get name() {
    return this.#reader.name;
  }

  get dtype() {
    return this.#reader.layout?.type.name;
  }

  get length() {
    return this.#reader.layout?.length;
  }

  get device() {
    return this.#reader.layout?.device;
  }

  [Symbol.asyncIterator]() {
    return this.#frames;
  }

  async close() {
    this.dispose();
    await this.#reader.closing;
  }
}

/**
 * @param {unknown} name
 * @param {unknown} [options]
 */
async function openChannel(name, options) {
  const given = checkOptions(options, ['latest', 'signal']);
  const latest = checkBoolean('latest', given.latest ?? false);
  const signal = checkSignal(given.signal);
  const reader = unscoped(() => new Reader(wire.checkName(name)));
  try {
    await reader.join(latest, signal);
  } catch (error) {
    reader.lifetime.end();
    await reader.closing;
    throw error;
  }
  return new ChannelReader(ADOPT, reader, framesOf(reader, latest, signal));
}

exports.openChannel = openChannel;
