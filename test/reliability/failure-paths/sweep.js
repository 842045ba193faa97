'use strict';

const cuda = require('cudajs');
const { inChild, itOnEmulator } = require('../../support');
const { stages } = require('../../support/scenario');

const TIME_LIMIT = 300_000;

async function sweepInChild({ assert, support, args: { name, status, handles } }) {
  const { sweep } = require('./test/support/scenario');
  const { emulator } = support;
  const shortage = status ? undefined : require('./test/support/shortage');
  const plan = shortage
    ? { arm: shortage.failAfter, disarm: () => shortage.failAfter(-1) }
    : {
        arm: (skip) => emulator.failCall('', skip, status),
        disarm: () => emulator.failCall('', 0, 0),
        struck: emulator.failedCall,
      };
  assert.ok((await sweep(name, handles, plan)) > 5);
}

/** A status is what the driver refuses with. Zero has malloc and thread starts fail instead. */
function describeRecovery(failure, statuses) {
  describe('every failure path', function () {
    this.timeout(TIME_LIMIT);
    let handles;
    before(() => {
      handles = [new cuda.Int32Buffer([7]), new cuda.CUDAEvent({ interprocess: true })].map(
        (shared) => shared.getIpcHandle(),
      );
    });
    after(() => handles.forEach((handle) => handle.close()));

    for (const name of Object.keys(stages)) {
      const sweepWith = (status) =>
        inChild(sweepInChild, { args: { name, status, handles }, timeout: TIME_LIMIT });
      itOnEmulator(`of "${name}" recovers from ${failure}`, () =>
        Promise.all(statuses.map(sweepWith)),
      );
    }
  });
}

module.exports = { describeRecovery };
