'use strict';

const assert = require('node:assert/strict');
const cuda = require('cudajs');
const { DISPOSED, assertValues, inWorker, stall } = require('../support');

const { CUDAStream, Int32Buffer, compile } = cuda;
const SOURCE = '__global__ void add(int *x, const int *step) { x[threadIdx.x] += *step; }';
const PAIR = { grid: 1, block: 2 };

describe('graphs', () => {
  let add;
  before(() => (add = compile(SOURCE).kernel('add')));

  it('record launches, copies and fills without running them, and replay them', () => {
    const [stream, x, step, shifted] = [
      new CUDAStream(),
      new Int32Buffer([0, 10]),
      new Int32Buffer(1),
      new Int32Buffer(3),
    ];
    const graph = stream.capture(() => {
      stream.fill(step, 2);
      add.launch(PAIR, x, step);
      add.launch({ ...PAIR, stream }, x, step);
      stream.copy(shifted, x).copy(shifted.subarray(1), shifted.subarray(0, 2));
    });
    assertValues(x, [0, 10]);
    graph.launch(stall(stream, 50));
    assertValues(shifted, [4, 4, 14]);
    graph.launch();
    assertValues(x, [8, 18]);
    new CUDAStream().capture(() => {}).launch();
  });

  it('keep their arrays and modules, through disposal and collection', () => {
    const x = new Int32Buffer(2);
    const graph = cuda.scope(() =>
      new CUDAStream().capture(() => {
        compile(SOURCE)
          .kernel('add')
          .launch(PAIR, x, new Int32Buffer([3]));
        new cuda.PinnedMemory(64).dispose();
        compile(SOURCE).dispose();
        cuda.trimMemory();
      }),
    );
    cuda.trimMemory();
    Array.from({ length: 20 }, () => new Int32Buffer([999]));
    graph.launch(stall(new CUDAStream(), 50));
    graph.dispose();
    Array.from({ length: 20 }, () => new Int32Buffer([999]));
    assertValues(x, [3, 3]);
    assert.throws(() => graph.launch(), DISPOSED);
  });

  it('give their memory back', () => {
    cuda.trimMemory();
    const before = cuda.memoryStats().deviceBytes;
    const stream = new CUDAStream();
    cuda.scope(() => void stream.capture(() => stream.fill(new Int32Buffer(2 ** 20), 1)));
    cuda.trimMemory();
    assert.ok(cuda.memoryStats().deviceBytes <= before);
  });

  it('leave the stream usable after a throw or a refusal inside', async () => {
    const [stream, x, event] = [new CUDAStream(), new Int32Buffer([1, 1]), new cuda.CUDAEvent()];
    const empty = stream.capture(() => {});
    const failures = [
      [() => assert.fail('inside'), /inside/],
      [async () => {}, /must not return a promise/],
      [() => stream.synchronize(), /stream is capturing/],
      [() => stream.record(event), /stream is capturing/],
      [() => stream.capture(() => {}), /cannot be called inside capture/],
      [() => empty.launch(), /cannot be called inside capture/],
      [() => cuda.devices[0].synchronize(), /cannot be called inside capture/],
    ];
    for (const [fail, message] of failures)
      assert.throws(() => stream.capture(() => stream.fill(x, 9) && fail()), message);
    add.launch({ ...PAIR, stream }, x, new Int32Buffer([1]));
    await stream.finished();
    assertValues(x, [2, 2]);
  });

  it('can be captured while earlier work is pending and awaited', async () => {
    const [stream, x] = [new CUDAStream(), new Int32Buffer(2)];
    const finished = stall(stream, 50).fill(x, 4).finished();
    const graph = stream.capture(() => add.launch(PAIR, x, new Int32Buffer([x[0]])));
    await finished;
    graph.launch(stream);
    assertValues(x, [8, 8]);
  });

  it('are checked against promised copies at each replay', async () => {
    const [stream, x] = [new CUDAStream(), new Int32Buffer(2)];
    const graph = stream.capture(() => stream.fill(x, 1));
    const reading = x.toArrayAsync();
    assert.throws(() => graph.launch(), { code: 'ERR_CUDAJS_BUSY' });
    await reading;
  });

  it('survive a Worker that exits in the middle of a capture', async () => {
    await inWorker(({ cuda, exit }) => {
      const stream = new cuda.CUDAStream();
      stream.capture(() => stream.fill(new cuda.Int32Buffer(1), 1) && exit());
    });
    assertValues(new Int32Buffer([1]), [1]);
    cuda.devices[0].synchronize();
  });
});
