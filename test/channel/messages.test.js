'use strict';

// The limits on messages, and each end against damaged ones.

const assert = require('node:assert/strict');
const fc = require('fast-check');
const cuda = require('cudajs');
const { checkMeta } = require('../../lib/channel/meta');
const { MessageParser, lineOf } = require('../../lib/channel/wire');
const { fromReader, fromWriter } = require('../fixtures/channel-v1.json');
const { until } = require('../support');
const { FUZZ_RUNS, damagedJson, nested } = require('../support/damage');
const { connect, hello, messagesFrom, standInWriter } = require('./stand-ins');
const { publish, useChannels } = require('./support');

const MAX_DEPTH = 1024;
const [, FRAME, END] = fromWriter;
const RUNS = { numRuns: FUZZ_RUNS / 5 };
const frameWith = (json) => `{"kind":"frame","slot":0,"sequence":0,"meta":${json}}\n`;
const damagedLines = (messages) =>
  fc
    .array(
      fc.oneof(...messages.flatMap((one) => [fc.constant(JSON.stringify(one)), damagedJson(one)])),
    )
    .map((lines) => Buffer.concat(lines.flatMap((line) => [Buffer.from(line), Buffer.from('\n')])));

describe('a frame’s meta', () => {
  const { create, open } = useChannels();

  it('is carried up to its limit of depth, and refused past it', async () => {
    const channel = await create();
    const reader = await open(channel);
    for (const brackets of [
      ['[', ']'],
      ['{"a":', '}'],
    ]) {
      const frame = await channel.acquire();
      for (const depth of [MAX_DEPTH + 1, 4190, 100_000]) {
        assert.throws(() => frame.publish({ meta: JSON.parse(nested(depth, ...brackets)) }), {
          name: 'RangeError',
          message: /meta's depth must be at most 1024/,
        });
      }
      const json = nested(MAX_DEPTH, ...brackets);
      frame.publish({ meta: JSON.parse(json) });
      assert.equal(JSON.stringify((await reader.next()).meta), json);
    }
    const meta = [`"\\${'['.repeat(5000)}`, ...Array(5000).fill([])];
    await publish(channel, 0, { meta });
    assert.deepEqual((await reader.next()).meta, meta);
  });

  it('is refused by a reader past the same depth', async () => {
    const writer = await standInWriter(hello(), frameWith(nested(MAX_DEPTH + 1)));
    await assert.rejects((await open(writer)).next(), {
      code: 'ERR_CUDAJS_CHANNEL',
      message: /nested more than 1024 deep/,
    });
    await writer.heard;
  });

  it('is refused without being written out, when it is far too large', () => {
    let visits = 0;
    let doubling = { toJSON: () => ++visits };
    for (let i = 0; i < 60; i++) doubling = [doubling, doubling];
    for (const meta of [doubling, new Array(2 ** 27), new Uint8Array(2 ** 27)])
      assert.throws(() => checkMeta(meta), /at most 65536 bytes/);
    assert.ok(visits <= 2 ** 16);
  });

  it('is named when JSON cannot hold it', () => {
    const circular = { list: [] };
    circular.list.push({ owner: circular });
    assert.throws(() => checkMeta(circular), /meta must be .* circular at 'owner'/);
    assert.throws(() => checkMeta({ id: 1n }), /meta must be .* but got 1n/);
  });

  it('is what JSON.stringify gives, up to the last byte allowed', () => {
    fc.assert(
      fc.property(fc.anything({ withDate: true, withTypedArray: true }), (value) =>
        assert.equal(checkMeta([value, { value }]), JSON.stringify([value, { value }])),
      ),
    );
    const leftOut = Array.from({ length: 2 ** 16 }, (_, i) => [i, undefined]);
    assert.equal(checkMeta(Object.fromEntries(leftOut)), '{}');
    assert.equal(checkMeta([10, ...Array(2 ** 15 - 2).fill(0)]).length, 2 ** 16);
  });
});

describe('a channel’s messages', () => {
  const { create, open } = useChannels();

  it('are copied no more often for coming a byte at a time', () => {
    const line = Buffer.from(lineOf({ text: 'x'.repeat(2 ** 17 - 11) }));
    const [parser, read, { concat }] = [new MessageParser(), [], Buffer];
    let copied = 0;
    Buffer.concat = (list) => {
      const joined = concat(list);
      copied += joined.length;
      return joined;
    };
    try {
      for (let i = 0; i < line.length; i++) read.push(...parser.read(line.subarray(i, i + 1)));
    } finally {
      Buffer.concat = concat;
    }
    assert.equal(read.map(lineOf).join(), line.toString());
    assert.ok(copied <= line.length);
    assert.throws(() => [...parser.read(Buffer.alloc(2 ** 17 + 1))], /longer than 131072 bytes/);
  });

  it('from a damaged reader end only its own connection', async () => {
    const channel = await create({ slots: 1 });
    const good = await open(channel);
    let count = 0;
    const run = async (joins, bytes) => {
      const socket = connect(channel.name);
      socket.end(Buffer.concat([Buffer.from(joins ? lineOf(fromReader[0]) : ''), bytes]));
      const kinds = (await messagesFrom(socket)).map(({ kind }) => kind);
      assert.match(kinds.join(' '), /^(hello( frame)?)? ?(end)?$/);
      await until(() => channel.readers === 1);
      await publish(channel, ++count);
      const frame = await good.next();
      assert.equal(frame.array[0], count);
      frame.dispose();
    };
    await fc.assert(fc.asyncProperty(fc.boolean(), damagedLines(fromReader), run), RUNS);
  });

  it('from a reader that releases frames unread end its connection', async () => {
    const channel = await create({ slots: 1 });
    const socket = connect(channel.name).pause();
    socket.write(lineOf({ ...fromReader[0], latest: false }));
    const good = await open(channel);
    await channel.waitForReaders(2);
    let count = 0;
    for (; count < 500 && channel.readers === 2; count++) {
      await publish(channel, count, { meta: 'x'.repeat(60_000) });
      (await good.next()).dispose();
      socket.write(lineOf(fromReader[2]));
    }
    assert.equal(channel.readers, 1);
    assert.ok(count > 2, 'It stays for as long as the socket has room');
    socket.destroy();
  });

  it('from a damaged writer give whole frames or an error that names the channel', async () => {
    const before = cuda.memoryStats().importedBytes;
    const greetings = fc.oneof(
      fc.constant(hello()),
      fc
        .tuple(fc.constantFrom(...Object.keys(hello())), fc.oneof(fc.jsonValue(), fc.maxSafeNat()))
        .map(([key, value]) => ({ ...hello(), [key]: value })),
    );
    const run = async (greeting, bytes) => {
      const writer = await standInWriter(greeting, bytes, { hangsUp: true });
      try {
        for await (const { array, sequence } of await cuda.openChannel(writer.name)) {
          assert.ok(Number.isSafeInteger(sequence));
          assert.equal(array.at(-1), 0);
        }
      } catch (error) {
        if (!(error instanceof cuda.CUDAError)) {
          assert.equal(error.code, 'ERR_CUDAJS_CHANNEL', error.stack);
          assert.ok(error.message.includes(writer.name));
          assert.doesNotMatch(error.message, /call stack|Cannot (read|convert)/);
        }
      }
      await writer.heard;
    };
    const lines = damagedLines([FRAME, END, { ...END, error: 'x' }, hello()]);
    await fc.assert(fc.asyncProperty(greetings, lines, run), RUNS);
    await until(() => cuda.memoryStats().importedBytes === before);
  });
});
