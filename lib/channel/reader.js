'use strict';

const { ADOPT, Lifetime, Resource, unscoped } = require('../native/lifetime');
const { checkBoolean, checkOptions, checkSignal } = require('../util/check');
const { checkType } = require('../util/dtype');
const { closeEnd } = require('./closing');
const { Connection } = require('./connection');
const { checkName, connect } = require('./wire');

/** @import { Arrival } from './connection' */
/** @typedef {{ latest: boolean, autoDispose: boolean, signal: AbortSignal | undefined }} Settings */

class ReceivedFrame extends Resource {
  /**
   * @param {unknown} token
   * @param {Connection} connection
   * @param {Arrival} arrival
   */
  constructor(token, connection, { slot, sequence, meta }) {
    if (token !== ADOPT) throw new TypeError('A frame comes from iterating a channel');
    const { storage, array } = connection.slots[slot].lend();
    const lifetime = new Lifetime();
    super(lifetime);
    connection.framesInHand.add(lifetime);
    lifetime.onEnd = () =>
      connection.release(lifetime, slot, connection.slots[slot].takeBack(storage));
    this.array = array;
    this.sequence = sequence;
    this.meta = meta;
  }
}

/**
 * @param {Connection} connection
 * @param {Settings} settings
 */
async function* framesOf(connection, { latest, autoDispose, signal }) {
  const next = () => {
    if (connection.lifetime.ended) return null;
    const arrival = connection.queue.shift();
    if (arrival) return unscoped(() => new ReceivedFrame(ADOPT, connection, arrival));
    return connection.ending && null;
  };
  try {
    for (;;) {
      if (autoDispose) connection.releaseAll();
      if (latest) connection.releasing.then(() => connection.send({ kind: 'ask' }));
      const frame = await connection.changes.until(next, signal);
      if (!frame) break;
      yield frame;
    }
    if (connection.lifetime.ended) return;
    // Whatever reads ahead meets the end while its last frames are still to be used.
    connection.closeWhenIdle();
    if (connection.ending?.error) throw connection.ending.error;
  } finally {
    connection.leave();
  }
}

/**
 * A generator finishes the step under way before it returns, and that may be waiting for a frame
 * that never comes. A stream that is destroyed nearly always has such a step.
 * @param {Connection} connection
 * @param {AsyncGenerator<ReceivedFrame>} frames
 */
function leavingAtOnce(connection, frames) {
  for (const name of /** @type {const} */ (['return', 'throw'])) {
    const finish = frames[name].bind(frames);
    frames[name] = (/** @type {unknown} */ value) => {
      connection.leave();
      return finish(value);
    };
  }
  return frames;
}

class ChannelReader extends Resource {
  #connection;
  #frames;

  /**
   * @param {unknown} token
   * @param {Connection} connection
   * @param {AsyncGenerator<ReceivedFrame>} frames
   */
  constructor(token, connection, frames) {
    if (token !== ADOPT) throw new TypeError('A reader comes from openChannel()');
    super(connection.lifetime);
    this.#connection = connection;
    this.#frames = leavingAtOnce(connection, frames);
  }

  get name() {
    return this.#connection.name;
  }

  get dtype() {
    return this.#connection.layout?.type.name;
  }

  get length() {
    return this.#connection.layout?.length;
  }

  get device() {
    return this.#connection.layout?.device;
  }

  [Symbol.asyncIterator]() {
    return this.#frames;
  }

  /** @param {unknown} [options] */
  async close(options) {
    await closeEnd(this.#connection, options);
  }
}

/**
 * @param {unknown} name
 * @param {unknown} [options]
 */
async function openChannel(name, options) {
  const given = checkOptions(options, ['type', 'latest', 'autoDispose', 'signal']);
  const type = given.type === undefined ? undefined : checkType(given.type);
  const latest = checkBoolean('latest', given.latest ?? false);
  const autoDispose = checkBoolean('autoDispose', given.autoDispose ?? true);
  const signal = checkSignal(given.signal);
  const channelName = checkName(name);
  const connection = new Connection(channelName, await connect(channelName, signal));
  try {
    await connection.join(latest, signal);
    const actual = connection.layout?.type;
    if (type && type !== actual) {
      throw new TypeError(
        `type must be ${actual?.name}, which the channel '${name}' carries, but got ${type.name}`,
      );
    }
  } catch (error) {
    connection.lifetime.end();
    await connection.closing;
    throw error;
  }
  return new ChannelReader(
    ADOPT,
    connection,
    framesOf(connection, { latest, autoDispose, signal }),
  );
}

exports.openChannel = openChannel;
