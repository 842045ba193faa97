'use strict';

// Several copies of this file run in one process, under jest and under vitest.

const timers = globalThis.vi ?? jest;
// Before cudajs loads, as a runner's own option would do it.
timers.useFakeTimers();

const cuda = require('cudajs');
const { add } = require('cudajs/ops');

test('a long promised copy settles', async () => {
  const values = await new cuda.Float32Buffer(2e7).fill(3).toArrayAsync();
  expect(values).toBeInstanceOf(Float32Array);
  expect([values.length, values[0], values.at(-1)]).toStrictEqual([2e7, 3, 3]);
});

test('an error from the addon is of this load', () => {
  expect(() => cuda.Uint8Buffer.allocUnsafe(2 ** 42)).toThrow(cuda.CUDAError);
  const disposed = new cuda.CUDAStream();
  disposed.dispose();
  expect(() => disposed.query()).toThrow(TypeError);
});

test('kernels compile and run', async () => {
  const module = await cuda.compileAsync('__global__ void twice(int *x) { x[threadIdx.x] *= 2; }');
  const x = new cuda.Int32Buffer([1, 2]);
  module.kernel('twice').launch({ grid: 1, block: 2 }, x);
  expect([...(await add(x, 1).toArrayAsync())]).toStrictEqual([3, 5]);
});

test('results are ordinary values of this realm', () => {
  const { buffer } = new cuda.Int32Buffer(1);
  for (const record of [cuda.memoryStats(), cuda.devices[0].memoryInfo(), buffer.attributes()])
    expect(Object.getPrototypeOf(record)).toBe(Object.prototype);
});

test('bytes from another realm are taken', () => {
  const pinned = new cuda.PinnedMemory(4);
  new Uint8Array(pinned.arrayBuffer).set([1, 2, 3, 4]);
  expect([...new cuda.Uint8Buffer(pinned.arrayBuffer)]).toStrictEqual([1, 2, 3, 4]);
  expect([...new cuda.Uint8Buffer(Buffer.from([5, 6]))]).toStrictEqual([5, 6]);
});
