'use strict';

const assert = require('node:assert/strict');
const cuda = require('cudajs');
const { add, multiply } = require('cudajs/ops');
const { assertHeld, assertValues, hold } = require('../support');

const { CUDAStream, Int32Buffer, memoryStats, scope, trimMemory } = cuda;
const LENGTH = 2 ** 14;
const BYTES = 4 * LENGTH;

/** Adds 1 to `x` this many times, and disposes every result but the last. */
function chain(x, steps) {
  let current = add(x, 1);
  for (let step = 1; step < steps; step++) {
    const next = add(current, 1);
    current.dispose();
    current = next;
  }
  return current;
}

function heldBytes() {
  trimMemory();
  return memoryStats().deviceBytes;
}

describe("a graph's temporaries", () => {
  it('take no more memory than the same code needs without a graph', () => {
    const x = new Int32Buffer(LENGTH);
    const before = heldBytes();
    let result;
    const graph = new CUDAStream().capture(() => (result = chain(x, 200)));
    assert.equal(heldBytes() - before, 2 * BYTES);
    for (const value of [5, 70]) {
      x.fill(value);
      graph.launch();
      assertValues(result, Array(LENGTH).fill(value + 200));
    }
    result.dispose();
    assert.equal(heldBytes() - before, 2 * BYTES);
    graph.dispose();
    assert.equal(heldBytes(), before);
    x.dispose();
  });

  it('are shared between scopes, and never with a result that is still held', () => {
    const x = new Int32Buffer(LENGTH).fill(1);
    const before = heldBytes();
    const results = [];
    const graph = new CUDAStream().capture(() => {
      for (let i = 0; i < 10; i++) results.push(scope(() => multiply(add(add(x, i), 1), 2)));
    });
    assert.equal(heldBytes() - before, 12 * BYTES);
    graph.launch();
    results.forEach((result, i) => assertValues(result, Array(LENGTH).fill(2 * (i + 2))));
    for (const resource of [x, graph, ...results]) resource.dispose();
  });

  it('go to nothing outside the graph, during the capture or after it', () => {
    const [x, stream, other] = [new Int32Buffer([1, 2]), new CUDAStream(), new CUDAStream()];
    const outsiders = [];
    const graph = stream.capture(() => {
      chain(x, 5).dispose();
      outsiders.push(new Int32Buffer([11, 12]), add(x, 10, { stream: other }));
    });
    outsiders.push(add(x, 10, { stream }));
    stream.capture(() => outsiders.push(add(x, 10))).launch(stream);
    graph.launch(stream);
    stream.synchronize();
    for (const outsider of outsiders) assertValues(outsider, [11, 12]);
  });

  it('never include an array that was filled outside the graph', () => {
    let result;
    const graph = new CUDAStream().capture(() => {
      const constant = new Int32Buffer([3, 4]);
      const first = add(constant, 1);
      constant.dispose();
      result = chain(first, 4);
    });
    graph.launch();
    graph.launch();
    assertValues(result, [8, 9]);
  });

  it('are not used again while an export or another stream can touch them', () => {
    const [x, copy] = [new Int32Buffer(2), new Int32Buffer(2)];
    const other = new CUDAStream();
    add(x, 1).dispose();
    let handle;
    new CUDAStream().capture(() => {
      const [exported, read] = [add(x, 1), add(x, 2)];
      const addresses = [exported.array.address, read.array.address];
      handle = exported.array.getIpcHandle();
      hold(other).copy(copy, read.array);
      exported.dispose();
      read.dispose();
      assert.ok(!addresses.includes(add(x, 3).array.address));
    });
    assertHeld(other);
    handle.close();
  });
});
