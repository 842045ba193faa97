'use strict';

// The writer may take the newest frame's slot, and then not publish after all.

const assert = require('node:assert/strict');
const fc = require('fast-check');
const { DISPOSED, inChild, until } = require('../support');
const { publish, useChannels } = require('./support');

async function rest({ end }) {
  const seen = [];
  for await (const { array, meta } of end) seen.push([meta, ...new Set(array)]);
  return seen;
}

describe('a channel’s last frame', () => {
  const { create, open } = useChannels();

  /** The viewer has frame 1 in one slot, and the other slot has frame 2. */
  async function withViewerBehind() {
    const channel = await create({ slots: 2 });
    const viewer = await open(channel, { latest: true });
    await publish(channel, 1, { meta: 1 });
    await viewer.next();
    await publish(channel, 2, { meta: 2 });
    return { channel, viewer };
  }

  for (const [name, abandon] of Object.entries({
    'disposed untouched': (frame) => frame.dispose(),
    'overwritten and disposed': (frame) => (frame.array.fill(9), frame.dispose()),
    'overwritten and still in hand': (frame) => frame.array.fill(9),
  })) {
    it(`reaches a viewer when its slot is ${name}`, async () => {
      const { channel, viewer } = await withViewerBehind();
      abandon(await channel.acquire());
      await channel.close();
      assert.deepEqual(await rest(viewer), [[2, 2]]);
    });
  }

  it('reaches a viewer that is waiting, with no close', async () => {
    const { channel, viewer } = await withViewerBehind();
    const frame = await channel.acquire();
    frame.array.fill(9);
    const next = viewer.next();
    frame.dispose();
    assert.deepEqual([...(await next).array], [2, 2, 2, 2]);
  });

  it('reaches a viewer when the channel closes during an acquire', async () => {
    const channel = await create({ slots: 2 });
    const [viewer, reader] = [await open(channel, { latest: true }), await open(channel)];
    await channel.acquire();
    await publish(channel, 1, { meta: 1 });
    await reader.next();
    await reader.end.close();
    await until(() => channel.readers === 1);
    await Promise.all([assert.rejects(channel.acquire(), DISPOSED), channel.close()]);
    assert.deepEqual(await rest(viewer), [[1, 1]]);
  });

  it('is there for a late reader unless it was overwritten', async () => {
    for (const overwrites of [false, true]) {
      const channel = await create({ slots: 1 });
      await publish(channel, 1, { meta: 1 });
      const frame = await channel.acquire();
      if (overwrites) frame.array.fill(9);
      frame.dispose();
      const late = await open(channel);
      await channel.close();
      assert.deepEqual(await rest(late), overwrites ? [] : [[1, 1]]);
    }
  });

  it('reaches viewers whole, whatever the writer does', () => {
    const steps = fc.array(fc.constantFrom('acquire', 'acquire', 'publish', 'dispose', 'view'), {
      maxLength: 25,
      size: 'max',
    });
    const run = async (slots, actions) => {
      const channel = await create({ slots });
      const viewer = await open(channel, { latest: true });
      const inHand = [];
      let [published, seen] = [0, 0];
      for (const action of actions) {
        if (action === 'acquire' && inHand.length < slots - 1) {
          inHand.push(await channel.acquire());
          inHand.at(-1).array.fill(-1);
        } else if (action === 'publish' && inHand.length > 0) {
          inHand[0].array.fill(++published);
          inHand.shift().publish({ meta: published });
        } else if (action === 'dispose') {
          inHand.pop()?.dispose();
        } else if (action === 'view' && seen < published && inHand.length === 0) {
          const { array, meta } = await viewer.next();
          assert.deepEqual([...array], Array(4).fill((seen = meta)));
        }
      }
      await channel.close();
      assert.deepEqual(await rest(viewer), seen < published ? [[published, published]] : []);
    };
    return fc.assert(fc.asyncProperty(fc.integer({ min: 2, max: 4 }), steps, run), { numRuns: 60 });
  });

  it('is copied only for a reader that has not had it, into memory that is given back', () =>
    inChild(async ({ cuda, assert }) => {
      for (const latest of [false, true]) {
        const channel = await cuda.createChannel({ type: 'int32', length: 2 ** 20, slots: 1 });
        const reader = await cuda.openChannel(channel.name, { latest });
        (await channel.acquire()).publish();
        if (!latest) (await reader[Symbol.asyncIterator]().next()).value.dispose();
        await channel.acquire();
        assert.equal(cuda.memoryStats().deviceBytes, latest ? 2 ** 23 : 2 ** 22);
        await Promise.all([reader.close(), channel.close()]);
        assert.equal(cuda.memoryStats().deviceBytes, 0);
      }
    }));
});
