'use strict';

const { inChild } = require('../support');

describe('reclaiming', () => {
  it('gets through ten times the device, in a loop that never yields or disposes', () =>
    inChild(({ cuda, assert }) => {
      const bytes = Math.floor(cuda.devices[0].memoryInfo().total / 20);
      cuda.scope(() => {
        for (let i = 0; i < 200; i++) cuda.Uint8Buffer.allocUnsafe(bytes)[0] = i;
        assert.ok(cuda.memoryStats().deviceBytes < 5 * bytes);
      });
    }));
});
