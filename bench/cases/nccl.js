'use strict';

// Two ranks on one GPU, over loopback. Both sides wait for each call to finish.

const assert = require('node:assert/strict');
const { fork } = require('node:child_process');
const { createUniqueId } = require('cudajs/nccl');
const { atLeast, race } = require('../measure');
const { MAX_LENGTH, joinBoth, poseAsHost } = require('../nccl-rank');

/** @import { Row } from '../measure' */

/** @returns {AsyncGenerator<Row>} */
async function* nccl() {
  poseAsHost(0);
  const ids = [createUniqueId(), createUniqueId()];
  const other = fork(`${__dirname}/../nccl-rank.js`);
  try {
    other.send({ ids });
    const { out, ways } = await joinBoth(ids, 0);
    for (const [size, length, count] of /** @type {const} */ ([
      ['1 KiB', 256, 20],
      ['1 MiB', 2 ** 18, 10],
      ['64 MiB', MAX_LENGTH, 1],
    ])) {
      /** @param {string} way */
      const contender = (way) => ({
        before: () => out.fill(0),
        run: () => (other.send({ way, length, count }), ways[way](length, count)),
        check: () => assert.deepEqual([out[0], out[length - 1]], [3, 3]),
      });
      yield {
        name: `NCCL \`allReduce\`, ${size}`,
        samples: await race(
          { cudajs: contender('cudajs'), C: contender('C') },
          { operations: count, rounds: 11 },
        ),
        targets: [atLeast(0.95, 'C')],
      };
    }
    other.send({ way: 'leave' });
    await ways.leave(0, 0);
  } finally {
    other.kill();
  }
}

module.exports = { nccl };
