'use strict';

const {
  ADOPT,
  Resource,
  addon,
  capturing,
  check,
  checkDevice,
  checkStream,
  libraryOf,
} = require('../../internal');
const { Goal } = require('./abi');
const { METHODS } = require('./operations');
const { fetchIdWithin, offerId, readEnvironment } = require('./rendezvous');
const { Session } = require('./session');
const { createUniqueId, parseUniqueId } = require('./unique-id');

const { checkFunction, checkInteger, checkOptions, checkSignal, checkSynchronous } = check;

/** @import { Operation, Options } from './operations' */

const DEFAULT_TIMEOUT = 300_000;
const INT32_MAX = 2 ** 31 - 1;
const JOIN_OPTIONS = ['device', 'timeout', 'signal'];
const WAIT_OPTIONS = ['stream', 'timeout', 'signal'];

/** @type {(timeout: unknown, otherwise?: number) => number} */
const checkTimeout = (timeout, otherwise = DEFAULT_TIMEOUT) =>
  checkInteger('timeout', timeout ?? otherwise, 1, INT32_MAX);

class Communicator extends Resource {
  #session;

  /**
   * @param {unknown} token
   * @param {Session} session
   */
  constructor(token, session) {
    if (token !== ADOPT)
      throw new TypeError('A Communicator comes from Communicator.join() or fromEnvironment()');
    super(session.lifetime);
    this.#session = session;
  }

  /** @param {unknown} options */
  static async join(options) {
    const given = checkOptions(options, ['id', 'rank', 'worldSize', ...JOIN_OPTIONS]);
    const worldSize = checkInteger('worldSize', given.worldSize, 1, INT32_MAX);
    const rank = checkInteger('rank', given.rank, 0, worldSize - 1);
    const [id, device] = [parseUniqueId(given.id), checkDevice(given.device)];
    const [timeout, signal] = [checkTimeout(given.timeout), checkSignal(given.signal)];

    const path = libraryOf('nccl').path;
    const session = new Session({ rank, worldSize, device }, timeout);
    session.lifetime.id = addon().ncclCreate(session, path, device, id, rank, worldSize);
    await session.request(Goal.JOIN, { name: 'join', timeout, signal });
    return new Communicator(ADOPT, session);
  }

  /** @param {unknown} [options] */
  static async fromEnvironment(options) {
    const given = checkOptions(options, JOIN_OPTIONS);
    const [timeout, signal] = [checkTimeout(given.timeout), checkSignal(given.signal)];
    const job = readEnvironment();
    const { rank, worldSize } = job;
    const device = checkDevice(given.device ?? job.device);
    /** @param {unknown} id */
    const join = (id) => Communicator.join({ id, rank, worldSize, device, timeout, signal });
    if (rank === 0) {
      const id = createUniqueId();
      const stop = await offerId(job, id);
      return join(id).finally(stop);
    }
    return join(await fetchIdWithin(job, timeout, signal));
  }

  get rank() {
    return this.#session.place.rank;
  }

  get worldSize() {
    return this.#session.place.worldSize;
  }

  get device() {
    return this.#session.place.device;
  }

  /**
   * @param {string} name
   * @param {Operation[]} operations
   * @param {Options} options
   */
  async #run(name, operations, options) {
    const session = this.#session;
    capturing.refuse(`${name}()`);
    const settings = {
      name,
      timeout: checkTimeout(options.timeout, session.timeout),
      signal: checkSignal(options.signal),
      streamId: checkStream(options.stream, this.device),
    };
    session.checkOpen();
    // Whether a source has failed is not known until the other ranks have it, and they cannot be told.
    const origins = operations.map(({ source, reads }) => (reads ? source.origins() : []));
    await session.request(Goal.OPERATE, settings, operations);
    operations.forEach(
      ({ target, writes }, i) => writes && target.replaceOrigins(origins[i], undefined),
    );
    operations.forEach(({ source }, i) => source.throwIfFailed(origins[i]));
  }

  /**
   * @param {unknown} fn
   * @param {unknown} [options]
   */
  async group(fn, options) {
    checkFunction(fn);
    const given = checkOptions(options, WAIT_OPTIONS);
    /** @type {Operation[]} */
    const operations = [];
    let isOpen = true;
    const methods = Object.entries(METHODS).map(([name, [count, known, plan]]) => [
      name,
      (/** @type {unknown[]} */ ...args) => {
        if (!isOpen) throw new TypeError('A group takes calls only until its function returns');
        operations.push(plan(this.#session.place, args, checkOptions(args[count], known)));
      },
    ]);
    try {
      checkSynchronous('group', /** @type {Function} */ (fn)(Object.fromEntries(methods)));
    } finally {
      isOpen = false;
    }
    await this.#run('group', operations, given);
  }

  async close() {
    await (this.#session.closing ??= this.#session.close());
  }

  static {
    for (const [name, [count, known, plan]] of Object.entries(METHODS)) {
      const { [name]: value } = {
        /**
         * @this {Communicator}
         * @param {unknown[]} args
         */
        async [name](...args) {
          const options = checkOptions(args[count], [...known, ...WAIT_OPTIONS]);
          await this.#run(name, [plan(this.#session.place, args, options)], options);
        },
      };
      Object.defineProperty(this.prototype, name, { value, writable: true, configurable: true });
    }
  }
}

exports.Communicator = Communicator;
