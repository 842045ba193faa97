'use strict';

// A channel's socket, and the lines of JSON that cross it. docs/channels.md describes them.

const { getSystemErrorName } = require('node:util');
const { MAX_DESCRIPTORS } = require('../native/abi');
const { addon } = require('../native/addon');
const { checkString, isPlainObject, rangeError } = require('../util/check');

const PROTOCOL_VERSION = 1;
/** The slots' descriptors all travel in one message. */
const MAX_SLOTS = MAX_DESCRIPTORS;
const MAX_NAME_BYTES = 80;
const MAX_META_BYTES = 2 ** 16;
const MAX_LINE_BYTES = 2 * MAX_META_BYTES;
const NEWLINE = 10;

/** @type {(message: string, cause?: unknown) => Error} */
const channelError = (message, cause) =>
  Object.assign(new Error(message, cause ? { cause } : {}), { code: 'ERR_CUDAJS_CHANNEL' });

/** @param {unknown} value */
function checkName(value) {
  const name = checkString('name', value);
  if (name && Buffer.byteLength(name) <= MAX_NAME_BYTES && !name.includes('\0')) return name;
  throw rangeError('name', `1 to ${MAX_NAME_BYTES} bytes long, none of them zero`, name);
}

/**
 * @param {string} name
 * @param {boolean} listens
 * @returns {number} a descriptor
 */
function openSocket(name, listens) {
  const outcome = addon().socketOpen(`cudajs/${process.geteuid?.()}/${name}`, listens);
  if (outcome >= 0) return outcome;
  const code = getSystemErrorName(outcome);
  if (code === 'EADDRINUSE') throw channelError(`A channel named '${name}' is already open`);
  if (code !== 'ECONNREFUSED') throw channelError(`The channel '${name}' gave ${code}`);
  throw channelError(
    `No channel is named '${name}'. Its writer has to be running, as this user and in this ` +
      'network namespace',
  );
}

/** @param {number} socket */
const peerIsThisUser = (socket) => addon().socketPeerUser(socket) === process.geteuid?.();

/** @param {object} message */
const lineOf = (message) => `${JSON.stringify(message)}\n`;

/**
 * Sends a short message at once, past Node's stream.
 * @param {number} socket
 * @param {object} message
 * @param {number[]} [descriptors]
 * @returns {boolean} whether all of it went
 */
function sendNow(socket, message, descriptors = []) {
  const bytes = Buffer.from(lineOf(message));
  return addon().socketSend(socket, bytes, Int32Array.from(descriptors)) === bytes.length;
}

class MessageParser {
  #rest = Buffer.alloc(0);

  /**
   * Throws at a line that is no message.
   * @param {Uint8Array} chunk
   * @returns {Generator<Record<string, unknown>>}
   */
  *read(chunk) {
    this.#rest = Buffer.concat([this.#rest, chunk]);
    for (;;) {
      const end = this.#rest.indexOf(NEWLINE);
      if ((end < 0 ? this.#rest.length : end) > MAX_LINE_BYTES) {
        throw new RangeError(`A message is longer than ${MAX_LINE_BYTES} bytes`);
      }
      if (end < 0) return;
      const message = JSON.parse(this.#rest.toString('utf8', 0, end));
      this.#rest = this.#rest.subarray(end + 1);
      if (!isPlainObject(message)) throw new TypeError('A message is not an object');
      yield message;
    }
  }
}

module.exports = {
  MAX_META_BYTES,
  MAX_SLOTS,
  MessageParser,
  PROTOCOL_VERSION,
  channelError,
  checkName,
  lineOf,
  openSocket,
  peerIsThisUser,
  sendNow,
};
