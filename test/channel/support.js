'use strict';

const { setTimeout: sleep } = require('node:timers/promises');
const cuda = require('cudajs');

/** Returns makers of channel ends, which are closed after each test of the enclosing suite. */
function useChannels() {
  const ends = [];
  afterEach(() => Promise.allSettled(ends.splice(0).map((end) => end.close())));
  const keep = (end) => ends.push(end) && end;
  return {
    create: async (options) =>
      keep(await cuda.createChannel({ type: cuda.Int32Buffer, length: 4, ...options })),
    async open({ name }, options) {
      const end = keep(await cuda.openChannel(name, options));
      return { end, next: async () => (await end[Symbol.asyncIterator]().next()).value };
    },
  };
}

async function publish(channel, value, options) {
  const frame = await channel.acquire();
  frame.array.fill(value);
  frame.publish(options);
}

const isPending = (promise) => Promise.race([promise.then(() => false), sleep(30, true)]);

module.exports = { isPending, publish, useChannels };
