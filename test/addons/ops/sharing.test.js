'use strict';

const assert = require('node:assert/strict');
const cuda = require('cudajs');
const { kernel } = require('cudajs/jit');
const { Tensor, take } = require('cudajs/ops');
const rapids = require('cudajs/rapids');
const { DISPOSED, assertHeld, assertValues, hold, inChild } = require('../../support');
const { tensor } = require('./support');

const FAILED = { code: 'ERR_CUDAJS_KERNEL', message: /^Index 5 is out of bounds/ };
const matrix = () => tensor('int32', [1, 2, 3, 4, 5, 6], [3, 2]);

describe('an exported Tensor', () => {
  const handles = [];
  const share = (source) => handles[handles.push(source.getIpcHandle()) - 1];
  afterEach(() => handles.splice(0).forEach((handle) => handle.close()));

  it('has its shape in another process, and shares its memory', async () => {
    const x = matrix();
    await inChild(
      ({ assert, args }) => {
        const opened = require('cudajs/ops').Tensor.fromIpcHandle(args);
        assert.equal(JSON.stringify(opened.toList()), '[[3,4],[5,6]]');
        opened.slice(1).array.fill(9);
      },
      { args: JSON.stringify(share(x.slice([1]))) },
    );
    assertValues(x, [1, 2, 3, 4, 9, 9]);
  });

  it('has the handle of format 1 that its array would, with a shape', () => {
    const x = matrix();
    const { shape, ...others } = share(x).toJSON();
    assert.deepEqual([shape, others.version, others], [[3, 2], 1, share(x.array).toJSON()]);
    assertValues(cuda.CUDAArray.fromIpcHandle(share(x)), [1, 2, 3, 4, 5, 6]);
    assert.deepEqual(share(new Tensor(new rapids.Int8Buffer(2), [1, 2])).shape, [1, 2]);
  });

  it('opens from each form of handle, and from an array’s', () => {
    const x = matrix();
    const handle = share(x);
    const text = JSON.stringify(handle);
    for (const form of [handle, text, JSON.parse(text), Buffer.from(text), structuredClone(handle)])
      assert.deepEqual(Tensor.fromIpcHandle(form), x);
    assert.deepEqual(Tensor.fromIpcHandle(share(x.array)).shape, [6]);
    assert.equal(Tensor.fromIpcHandle(share(x.slice(1, 1))).toList(), 4);
    assert.deepEqual(Tensor.fromIpcHandle(share(x.slice([0, 0]))).shape, [0, 2]);
  });

  it('owns what it opens', () => {
    const opened = Tensor.fromIpcHandle(share(matrix()));
    opened.dispose();
    assert.equal(opened.array.buffer.disposed, true);
  });

  it('is refused if it is strided or disposed, or its handle is wrong', () => {
    const x = matrix();
    const fields = share(x).toJSON();
    const open = (shape) => () => Tensor.fromIpcHandle({ ...fields, shape });
    assert.throws(open([4, 2]), /\[4, 2\] does not fit an array of 6/);
    assert.throws(open([-1, 2]), /shape\[0\] must be an integer of 0 or more/);
    assert.throws(open([6, ...Array(8).fill(1)]), /at most 8/);
    assert.throws(() => Tensor.fromIpcHandle(fields.handle), /must be an IPC handle or its JSON/);
    assert.throws(() => x.transpose().getIpcHandle(), /must be contiguous.*copy\(\)/);
    x.dispose();
    assert.throws(() => x.getIpcHandle(), DISPOSED);
  });

  it('throws a failure that is known', () => {
    const failed = take(tensor('int32', [1]), tensor('int32', [5]));
    assert.throws(() => cuda.devices[0].synchronize(), FAILED);
    const { exportedBytes } = cuda.memoryStats();
    assert.throws(() => failed.getIpcHandle(), FAILED);
    assert.throws(() => failed.array.getIpcHandle(), FAILED);
    assert.throws(() => new rapids.IpcHandle(failed), FAILED);
    assert.ok(cuda.memoryStats().exportedBytes <= exportedBytes);
    failed.array.fill(3);
    assert.equal(Tensor.fromIpcHandle(share(failed)).item(), 3);
  });

  it('neither waits for work that may yet fail, nor forgets it', () => {
    const peek = kernel((gpu, out, index) => void (out[0] = out[index]));
    const [x, stream] = [tensor('int32', [1]), new cuda.CUDAStream()];
    peek(x, 0);
    // The first export of a buffer clears the memory past its end.
    share(x);
    hold(stream);
    peek.launch({ stream }, x, 5);
    share(x);
    assertHeld(stream);
    assert.throws(() => x.item(), { code: 'ERR_CUDAJS_KERNEL' });
  });
});
