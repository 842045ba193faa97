'use strict';

const assert = require('node:assert/strict');
const cuda = require('cudajs');
const ops = require('cudajs/ops');
const { assertValues } = require('../../../support');
const { creating, shaping } = require('./cases');
const { compareWithNumPy } = require('./support');

describe('making a tensor', () => {
  compareWithNumPy(creating);

  it('takes nested arrays, and a type from their values', () => {
    for (const [values, dtype, shape, flat] of [
      [
        [
          [1, 2.5],
          [3, NaN],
        ],
        'float32',
        [2, 2],
        [1, 2.5, 3, NaN],
      ],
      [7, 'float32', [], [7]],
      [[[], []], 'float32', [2, 0], []],
      [[true, false], 'uint8', [2], [1, 0]],
      [[2n ** 62n + 1n, 3], 'int64', [2], [2n ** 62n + 1n, 3n]],
      [Int16Array.of(-1, 2), 'int16', [2], [-1, 2]],
      [[Float64Array.of(0.1), Float64Array.of(0.2)], 'float64', [2, 1], [0.1, 0.2]],
    ]) {
      const x = ops.tensor(values);
      assert.deepEqual([x.dtype, x.shape, [...x.toArray()]], [dtype, shape, flat]);
    }
    assertValues(ops.tensor([1, 2], { type: 'uint64' }), [1n, 2n]);
    assertValues(ops.tensor(BigInt64Array.of(3n), { type: 'float16' }), [3]);
  });

  it('refuses values that would be changed or misplaced, and says where they are', () => {
    const circle = [];
    circle.push(circle);
    for (const [message, ...args] of [
      [/values\[1\] must have 2 elements, like the first, but has 1/, [[1, 2], [3]]],
      [/values\[1\] must be an array of 1/, [[1], 2]],
      [/values\[1\]\[0\] must be a number.*'2'/, [[1], ['2']]],
      [/values\[1\] must be a number.*an Array/, [1, [2]]],
      [/values\[0\] must be a number.*null/, [null]],
      [/float32, cannot hold 16777217/, [2 ** 24 + 1]],
      [/values\[1\] must be a value of int32, but got 0.5/, [1, 0.5], { type: 'int32' }],
      [/values\[0\] must be a value of uint8, but got 256/, Int32Array.of(256), { type: 'uint8' }],
      [/\[3\] does not fit \[2\]/, [1, 2], { shape: [3] }],
      [/nested at most 8 deep/, circle],
    ]) {
      assert.throws(() => ops.tensor(...args), message);
    }
    assert.throws(
      () => ops.arange(300, { type: 'uint8' }),
      /must be a value of uint8, but got 299/,
    );
    assert.throws(() => ops.arange(0, 1, 0), /step must be other than 0/);
    assert.throws(() => ops.full([1], 0.5, { type: 'int32' }), /value must be a value of int32/);
  });

  it('owns its memory, and asarray shares that', () => {
    const x = ops.tensor([1, 2]);
    assert.equal(ops.asarray(x), x);
    assert.equal(ops.asarray(x.array).array.address, x.array.address);
    assert.notEqual(ops.asarray(x, { copy: true }).array.address, x.array.address);
    assert.throws(() => ops.asarray([1], { copy: false }), /copy is false/);
    x.dispose();
    assert.ok(x.array.buffer.disposed);
  });

  it('from positions needs no memory for those inside fuse', () => {
    const fused = ops.fuse(() => ops.sum(ops.square(ops.arange(1, 101))));
    assert.equal(fused.explain().temporaryBytes, 0);
    assertValues(fused(), [338_350n]);
    assert.equal(cuda.scope(() => ops.zeros([1], { device: 0 })).device, 0);
  });
});

describe('shaping a tensor', () => {
  compareWithNumPy(shaping);

  it('names what does not fit', () => {
    const x = ops.tensor([[1, 2, 3]]);
    assert.deepEqual(ops.broadcastShapes([2, 1], [3], []), [2, 3]);
    for (const [call, message] of [
      [() => ops.squeeze(x, 1), /\[1\] of \[1, 3\] must each have a size of 1/],
      [() => ops.expandDims(x, [0, 1, 2, 3, 4, 5, 6]), /would have 9/],
      [() => ops.stack([x, x.transpose()]), /\[1, 3\] and \[3, 1\] must be the same/],
      [() => ops.reshape(x.broadcastTo([2, 3]), [6], { copy: false }), /allow no view/],
      [() => ops.meshgrid(x), /one axis, but one is \[1, 3\]/],
      [() => ops.roll(x, [1, 2], { axis: 0 }), /shift must be a number, or 1 of them/],
    ]) {
      assert.throws(call, message);
    }
  });
});
