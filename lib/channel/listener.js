'use strict';

// Accepts a channel's readers, and talks to each over its socket.

const { once } = require('node:events');
const net = require('node:net');
const { addon } = require('../native/addon');
const { Subscriber } = require('./ring');
const { MessageParser, lineOf, openSocket, peerIsThisUser, sendNow } = require('./wire');

/** @import { Ring } from './ring' */
/** @import { Slot } from './slot' */
/** @typedef {{ ring: Ring, slots: Slot[], hello: object, onChange: () => void }} Host */

/**
 * Node has no public way to learn it.
 * @param {any} socket
 * @returns {number}
 */
const descriptorOf = (socket) => socket._handle.fd;

/**
 * @param {net.Socket} socket
 * @param {Host} host
 */
function greet(socket, { slots, hello }) {
  /** @type {number[]} */
  const descriptors = [];
  try {
    for (const slot of slots) descriptors.push(slot.export());
    if (!sendNow(descriptorOf(socket), hello, descriptors)) throw new Error('The greeting failed');
  } finally {
    for (const descriptor of descriptors) addon().closeDescriptor(descriptor);
  }
}

/**
 * Follows one reader until it goes. Whatever it does wrong ends only its own connection.
 * @param {net.Socket} socket
 * @param {Host} host
 */
function serve(socket, host) {
  const { ring, onChange } = host;
  const parser = new MessageParser();
  /** @type {Subscriber | undefined} */
  let subscriber;

  /** @param {Record<string, unknown>} message */
  function handle({ kind, latest, slot }) {
    if (!subscriber && kind === 'join') {
      greet(socket, host);
      subscriber = new Subscriber(latest === true, (frame) =>
        socket.write(lineOf({ kind: 'frame', ...frame })),
      );
      ring.join(subscriber);
    } else if (subscriber && kind === 'ask') {
      ring.ask(subscriber);
    } else if (kind !== 'release' || !subscriber?.slots.delete(/** @type {number} */ (slot))) {
      throw new Error('A message is out of place');
    }
  }

  socket.on('data', (chunk) => {
    if (socket.writableEnded) return;
    try {
      for (const message of parser.read(chunk)) handle(message);
    } catch (error) {
      socket.write(lineOf({ kind: 'end', error: /** @type {Error} */ (error).message }));
      socket.destroy();
    }
    onChange();
  });
  socket.on('close', () => {
    if (subscriber) ring.subscribers.delete(subscriber);
    onChange();
  });
}

class Listener {
  /** @type {Set<net.Socket>} */
  #sockets = new Set();
  #server;

  /** @param {Host} host */
  constructor(host) {
    this.#server = net.createServer((socket) => {
      // A broken socket closes, which says all that matters.
      socket.on('error', () => {});
      if (!peerIsThisUser(descriptorOf(socket))) return void socket.destroy();
      this.#sockets.add(socket.on('close', () => this.#sockets.delete(socket)));
      serve(socket, host);
    });
  }

  /** @param {string} name */
  async listen(name) {
    await once(this.#server.listen({ fd: openSocket(name, true) }), 'listening');
    // A reader that cannot be accepted is told by its own socket.
    this.#server.on('error', () => {});
  }

  /** Frees the name. Readers that have joined stay. */
  stopListening() {
    this.#server.close();
  }

  /**
   * Settles once the system has taken every reader's last message, or the reader has gone.
   * @param {string | undefined} error
   */
  async disconnectAll(error) {
    /** @param {net.Socket} socket */
    const disconnect = (socket) =>
      new Promise((resolve) =>
        socket.on('close', resolve).end(lineOf({ kind: 'end', error }), () => socket.destroy()),
      );
    await Promise.all([...this.#sockets].map(disconnect));
  }
}

exports.Listener = Listener;
