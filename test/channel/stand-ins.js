'use strict';

// Stand-ins for the two ends of a channel, which speak the protocol by hand.

const { randomUUID } = require('node:crypto');
const { once } = require('node:events');
const net = require('node:net');
const { createInterface } = require('node:readline');
const cuda = require('cudajs');
const { Slot } = require('../../lib/channel/slot');
const { openSocket, sendNow } = require('../../lib/channel/wire');
const { addon } = require('../../lib/native/addon');
const { DTYPES } = require('../../lib/util/dtype');
const { fromWriter } = require('../fixtures/channel-v1.json');

const hello = () => ({ ...fromWriter[0], pid: process.pid, deviceUuid: cuda.devices[0].uuid });
const connect = (name) => new net.Socket({ fd: openSocket(name, false) }).on('error', () => {});

async function messagesFrom(socket) {
  const messages = [];
  createInterface({ input: socket })
    .on('line', (line) => messages.push(JSON.parse(line)))
    .on('error', () => {});
  await new Promise((resolve) => socket.on('close', resolve));
  return messages;
}

/** Serves one reader: a greeting with one slot of zeros, and then `text`. */
async function standInWriter(greeting, text = '', { hangsUp = false } = {}) {
  const name = randomUUID();
  const server = net.createServer().listen({ fd: openSocket(name, true) });
  const heard = once(server, 'connection').then(([socket]) => {
    server.close();
    const slot = new Slot({ type: DTYPES.int32, length: 4, device: 0 });
    slot.clear();
    const descriptor = slot.export();
    sendNow(socket._handle.fd, greeting, [descriptor]);
    addon().closeDescriptor(descriptor);
    slot.dispose();
    socket.on('error', () => {}).write(text);
    if (hangsUp) socket.end();
    return messagesFrom(socket);
  });
  return { name, heard };
}

module.exports = { connect, hello, messagesFrom, standInWriter };
