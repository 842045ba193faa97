'use strict';

// Each end against a stand-in for the other, which speaks the protocol by hand.

const assert = require('node:assert/strict');
const { spawn } = require('node:child_process');
const { randomUUID } = require('node:crypto');
const { once } = require('node:events');
const { createInterface } = require('node:readline');
const fc = require('fast-check');
const cuda = require('cudajs');
const { Ring, Subscriber } = require('../../lib/channel/ring');
const { MessageParser, lineOf } = require('../../lib/channel/wire');
const { fromReader, fromWriter } = require('../fixtures/channel-v1.json');
const { assertValues, itIf, until } = require('../support');
const { connect, hello, messagesFrom, standInWriter } = require('./stand-ins');
const { publish, useChannels } = require('./support');

const NOBODY = 65534;
const [JOIN, ASK, RELEASE] = fromReader;
const [, FRAME, END] = fromWriter;

describe('the channel protocol', () => {
  const { create, open } = useChannels();

  it('is still written as version 1', async () => {
    const channel = await create({ slots: 1 });
    await publish(channel, 1, { meta: FRAME.meta });
    const socket = connect(channel.name);
    const heard = messagesFrom(socket);
    socket.write([{ ...JOIN, addedLater: true }, ASK].map(lineOf).join(''));
    await until(() => socket.bytesRead > lineOf(hello()).length);
    socket.write(lineOf(RELEASE));
    await channel.acquire();
    await channel.close();
    assert.deepEqual(await heard, [hello(), FRAME, END]);
  });

  it('is still read as version 1', async () => {
    const writer = await standInWriter(
      { ...hello(), addedLater: true },
      lineOf(FRAME) + lineOf(END),
    );
    const reader = await open(writer, { latest: true });
    const frame = await reader.next();
    assert.deepEqual([frame.sequence, frame.meta], [0, FRAME.meta]);
    assertValues(frame.array, [0, 0, 0, 0]);
    await reader.end.close();
    assert.deepEqual(await writer.heard, fromReader);
  });

  it('drops only the reader that breaks it', async () => {
    const channel = await create();
    const good = await open(channel);
    const join = lineOf({ ...JOIN, latest: false });
    const bad = ['{"kind":\n', 'null\n', '[]\n', 'x'.repeat(2 ** 18), lineOf(ASK), lineOf(RELEASE)];
    bad.push(join + join, join + lineOf({ ...RELEASE, slot: 9 }), join + lineOf({ kind: 'frame' }));
    for (const [i, text] of bad.entries()) {
      const socket = connect(channel.name);
      socket.write(text);
      await messagesFrom(socket);
      await publish(channel, i);
      assert.equal((await good.next()).array[0], i);
    }
    assert.equal(channel.readers, 1);
  });

  it('gives a reader an error for a writer that breaks it', async () => {
    for (const [change, text, message] of [
      [{ version: 2 }, '', /protocol 2. Upgrade cudajs/],
      [{ slots: 2 }, '', /Only 1 of 2 descriptors came/],
      [{ dtype: 'toString' }, '', /dtype must be one of/],
      [{ length: 2 ** 24 }, '', /cuMemMap failed/],
      [{ kind: 'frame' }, '', /out of place/],
      [{}, 'nonsense\n', /cannot be read/],
      [{}, lineOf({ ...FRAME, slot: 1 }), /slot must be an integer from 0 to 0/],
      [{}, lineOf(FRAME).repeat(2), /Slot 0 came twice/],
    ]) {
      const writer = await standInWriter({ ...hello(), ...change }, text);
      await assert.rejects(async () => {
        for await (const frame of await cuda.openChannel(writer.name))
          assert.equal(frame.sequence, 0);
      }, message);
      await writer.heard;
    }
  });

  itIf(process.geteuid() === 0, 'root, to be another user')(
    'is spoken with no other user',
    async () => {
      const channel = await create();
      const squatted = randomUUID();
      const script = `import socket, sys
squatter, reader = socket.socket(socket.AF_UNIX), socket.socket(socket.AF_UNIX)
squatter.bind('\\0cudajs/0/${squatted}')
squatter.listen()
reader.connect('\\0cudajs/0/${channel.name}')
try:
    reader.send(b'${JSON.stringify(JOIN)}\\n')
    print(len(reader.recv(99)), flush=True)
except ConnectionError:
    print(0, flush=True)
sys.stdin.read()`;
      const other = spawn('/usr/bin/python3', ['-c', script], { uid: NOBODY, cwd: '/' });
      try {
        assert.deepEqual(await once(createInterface({ input: other.stdout }), 'line'), ['0']);
        await assert.rejects(cuda.openChannel(squatted), /belongs to another user/);
      } finally {
        other.stdin.end();
      }
    },
  );

  it('is parsed the same however it is cut up', () =>
    fc.assert(
      fc.property(fc.array(fc.jsonValue()), fc.integer({ min: 1, max: 40 }), (metas, size) => {
        const lines = metas.map((meta) => lineOf({ meta }));
        const [bytes, parser, read] = [Buffer.from(lines.join('')), new MessageParser(), []];
        for (let at = 0; at < bytes.length; at += size)
          read.push(...parser.read(bytes.subarray(at, at + size)));
        assert.deepEqual(read.map(lineOf), lines);
      }),
    ));

  it('never lends one slot to both sides, and skips only for viewers', () => {
    const step = fc.tuple(
      fc.constantFrom('take', 'publish', 'join', 'ask', 'release', 'leave'),
      fc.nat(7),
    );
    const run = (size, steps) => {
      const [ring, taken, readers, contents] = [new Ring(size), [], [], []];
      let published = 0;
      const join = (skips) => {
        const reader = { held: [], last: undefined };
        reader.subscriber = new Subscriber(skips, ({ slot, sequence }) => {
          assert.deepEqual([contents[slot], sequence], [sequence, published - 1]);
          if (!skips && reader.last !== undefined) assert.equal(sequence, reader.last + 1);
          reader.last = sequence;
          reader.held.push(slot);
        });
        readers.push(reader);
        ring.join(reader.subscriber);
      };
      for (const [action, choice] of steps) {
        const reader = readers[choice % readers.length];
        if (action === 'take') {
          const busy = new Set([...taken, ...readers.flatMap(({ held }) => held)]);
          const slot = ring.take();
          assert.ok(slot === undefined ? busy.size === size : !busy.has(slot));
          if (slot !== undefined) contents[taken.at(taken.push(slot) - 1)] = 'torn';
        } else if (action === 'publish' && taken.length > 0) {
          contents[taken[0]] = published++;
          ring.publish(taken.shift());
        } else if (action === 'join') join(choice % 2 === 0);
        else if (action === 'ask' && reader) ring.ask(reader.subscriber);
        else if (action === 'release') reader?.subscriber.slots.delete(reader.held.shift());
        else if (action === 'leave') ring.subscribers.delete(readers.pop()?.subscriber);
      }
    };
    fc.assert(
      fc.property(
        fc.integer({ min: 1, max: 4 }),
        fc.array(step, { maxLength: 80, size: 'max' }),
        run,
      ),
    );
  });
});
