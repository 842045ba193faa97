'use strict';

// Whatever takes an array takes a contiguous Tensor, and refuses any other.

const assert = require('node:assert/strict');
const cuda = require('cudajs');
const { Renderer, convertColor, mirror } = require('cudajs/gl');
const { kernel, nest } = require('cudajs/jit');
const { Tensor, fuse } = require('cudajs/ops');
const rapids = require('cudajs/rapids');
const { METHODS, rowOf } = require('../../../lib/addons/nccl/operations');
const { DISPOSED, assertValues, hasLibrary, itIf } = require('../../support');
const { sketch } = require('../../support/gl');
const { inRanks } = require('../nccl/support');
const { tensor } = require('./support');

const { Float32Buffer, Float64Buffer } = cuda;
const STRIDED = { name: 'TypeError', message: /must be contiguous, but got a Tensor.*copy\(\)/ };

/** It holds 1 to 4, and starts part of the way into its memory. */
const square = () => tensor('float32', [0, 0, 1, 2, 3, 4, 0, 0], [4, 2]).slice([1, 3]);
const made = (make) => {
  let value;
  return () => (value ??= make());
};
const stream = made(() => new cuda.CUDAStream());
const source = '__global__ void twice(float *x) { x[threadIdx.x] *= 2; }';
const twice = made(() => cuda.compile(source).kernel('twice'));
const doubling = kernel((gpu, x) => void (x[gpu.index] *= 2));
const doublingNest = nest({ i: 4 }, ({ i }, x) => void (x[i] *= 2));
const evens = () => new Float32Buffer([2, 4, 6, 8]);
const inContext = (fn) => cuda.CUDADevice.current.callInContext(fn);

/** Each gives an array of the tensor's values, or else fills the one that it is given. */
const READERS = {
  'a constructor': (x) => new Float32Buffer(x),
  'a constructor of another type': (x) => new Float64Buffer(x),
  from: (x) => Float32Buffer.from(x),
  'from, with a function': (x) => Float32Buffer.from(x, (value) => value),
  "Tensor's constructor": (x) => new Tensor(x, [4, 1]),
  set: (x, out) => out.set(x),
  setAsync: (x, out) => out.setAsync(x).then(() => out),
  copyFrom: (x, out) => out.copyFrom(x),
  'stream.copy': (x, out) => void stream().copy(out.buffer, x),
  'a raw call': (x, out) => void inContext(() => cuda.driver.cuMemcpyAsync(out, x, 16, stream())),
  "rapids' constructor": (x) => new rapids.Float32Buffer(x),
  "rapids' set": (x) => {
    const out = new rapids.Float32Buffer(4);
    out.set(x);
    return out;
  },
  "rapids' cudaMemcpy": (x, out) => rapids.runtime.cudaMemcpy(out, x, 16),
};

/** Each doubles the tensor's values. */
const WRITERS = {
  launch: (x) => twice().launch({ grid: 1, block: 4 }, x),
  'a JavaScript kernel': (x) => doubling(x),
  'a nest': (x) => doublingNest(x),
  copyInto: (x) => evens().copyInto(x),
  copyIntoAsync: (x) => evens().copyIntoAsync(x),
  'stream.copy': (x) => stream().copy(x, evens()),
  'stream.fill': (x) => stream().fill(x, 8).copy(x, evens().subarray(0, 3)),
  "rapids' copyInto": (x) => new rapids.Float32Buffer([2, 4, 6, 8]).copyInto(x),
};

async function assertRefusesOthers(use) {
  const gone = square();
  gone.dispose();
  for (const [x, refusal] of [
    [square().transpose(), STRIDED],
    [square().slice([null, null, -1]), STRIDED],
    [square().slice(0).broadcastTo([2, 2]), STRIDED],
    [gone, DISPOSED],
  ]) {
    await assert.rejects(async () => use(x, new Float32Buffer(4)), refusal);
  }
}

describe('a Tensor in place of an array', () => {
  for (const [name, read] of Object.entries(READERS)) {
    it(`is read by ${name}`, async () => {
      const out = new Float32Buffer(4);
      assertValues((await read(square(), out)) ?? out, [1, 2, 3, 4]);
      await assertRefusesOthers(read);
    });
  }

  for (const [name, write] of Object.entries(WRITERS)) {
    it(`is written by ${name}`, async () => {
      const x = square();
      await write(x);
      assertValues(new Float32Buffer(x.array.buffer), [0, 0, 2, 4, 6, 8, 0, 0]);
      await assertRefusesOthers(write);
    });
  }

  it('has its type checked, and its place named', () => {
    const launch = (x) => () => WRITERS.launch(x);
    assert.throws(launch(tensor('int32', [1, 2, 3, 4])), /of float32.*but got an Int32Buffer/);
    assert.throws(launch(square().transpose()), /Argument 1 of twice \(float ?\*\) must be/);
    assert.throws(() => doubling(square().transpose()), /Argument 1 of \w+ must be contiguous/);
  });

  it('shares a kernel’s code with arrays, and can be prepared for', async () => {
    for (const callable of [doubling, doublingNest]) {
      assert.equal(callable.toCuda(square()), callable.toCuda(evens()));
      await callable.prepare({}, square());
    }
  });

  it('is refused inside fuse, where it has no values', () => {
    for (const use of [
      WRITERS.launch,
      doubling,
      READERS.from,
      (x) => x.getIpcHandle(),
      (x) => x[0],
    ])
      assert.throws(() => fuse(use)(square()), /Inside fuse\(\), tensors have no values/);
  });

  it('goes through a channel', async () => {
    const x = square();
    const channel = await cuda.createChannel({ type: x.dtype, length: x.length });
    const reader = await cuda.openChannel(channel.name);
    const frame = await channel.acquire();
    stream().copy(frame.array, x);
    frame.publish({ meta: { shape: x.shape } });
    await channel.close();
    const received = [];
    for await (const { array, meta } of reader)
      received.push(new Tensor(array, meta.shape).toList());
    assert.deepEqual(received, [x.toList()]);
  });

  it('is laid out for NCCL as its array is', async () => {
    const place = { rank: 0, worldSize: 2, device: 0 };
    const plan = (x, out) => rowOf(METHODS.allReduce[2](place, [x], { out }));
    const [x, out] = [square(), square()];
    assert.deepEqual(plan(x, out), plan(x.array, out.array));
    await assertRefusesOthers(plan);
    await assertRefusesOthers((wrong) => plan(x, wrong));
  });

  itIf(hasLibrary('NCCL'), 'NCCL')('is reduced by NCCL', () =>
    inRanks(async ({ cuda, assert }) => {
      const comm = await require('cudajs/nccl').Communicator.fromEnvironment();
      const { Tensor } = require('cudajs/ops');
      const x = new Tensor(new cuda.Float32Buffer([1, 2, 3, comm.rank]), [2, 2]);
      await comm.allReduce(x.slice(1));
      assert.deepEqual([...x.toArray()], [1, 2, 6, 1]);
      await comm.close();
    }),
  );
});

describe('a Tensor of pixels or vertices', () => {
  let renderer;
  before(() => (renderer = new Renderer({ width: 4, height: 2 })));
  beforeEach(() => renderer.clear());
  after(() => renderer?.dispose());

  const assertFrame = (...rows) => assert.deepEqual(sketch(renderer.readPixels(), 4), rows);
  const column = () => tensor('uint8', [255, 0, 0, 0, 0, 255], [2, 1, 3]);

  it('is drawn at its own size', async () => {
    renderer.drawImage(column());
    assertFrame('RRRR', 'BBBB');
    renderer.drawImage(tensor('float32', [1, 0, 0, 1], [1, 4]));
    assertFrame('W..W', 'W..W');
    renderer.drawImage(column().reshape([-1]), { width: 1, height: 2 });
    assertFrame('RRRR', 'BBBB');
    await assertRefusesOthers((x) => renderer.drawImage(x));
  });

  it('is refused if its axes seem to be in another order', () => {
    const planes = column().reshape([3, 2, 1]);
    assert.throws(
      () => renderer.drawImage(planes, { width: 1, height: 2 }),
      /\[height, width, channels\], but has \[3, 2, 1\], which width and height do not match/,
    );
    assert.throws(() => renderer.drawImage(planes.reshape([1, 3, 2, 1])), /has \[1, 3, 2, 1\]$/);
    assert.throws(() => renderer.drawImage(planes.reshape([1, 1, 6])), /1 to 4 times/);
  });

  it('is drawn as points, if its rows fit the layout', async () => {
    const points = tensor('float32', [-0.75, 0.5, 0.25, 0.5, 0.75, -0.5], [3, 2]);
    const color = tensor('float32', [0, 1, 0]);
    renderer.drawPoints(points, { layout: { position: 2 }, color });
    assertFrame('G.G.', '...G');
    assert.throws(
      () => renderer.drawPoints(points),
      /row of vertices.*layout's 3 values, but got 2/,
    );
    await assertRefusesOthers((x) => renderer.drawPoints(x, { layout: { position: 2 } }));
  });

  it('takes a frame', () => {
    const out = tensor('uint8', Array(32).fill(0), [2, 4, 4]);
    assert.equal(renderer.drawImage(column()).readFrame({ out }), out);
    assert.deepEqual(out.slice(1, 3).toList(), [0, 0, 255, 255]);
  });

  it('is mirrored into a tensor, and converted', async () => {
    const flipped = mirror(square(), { flip: 'vertical' });
    assert.equal(JSON.stringify(flipped.toList()), '[[3,4],[1,2]]');
    assert.equal(mirror(flipped, { flip: 'horizontal', out: flipped }), flipped);
    assertValues(flipped, [4, 3, 2, 1]);
    await assertRefusesOthers((x) => mirror(x, { flip: 'both' }));

    const image = tensor('uint8', [255, 0, 0, 255, 0, 9, 200, 255], [1, 2, 4]);
    const formats = { from: 'rgba', to: 'i420' };
    assert.deepEqual(
      convertColor(image, formats),
      convertColor(image.array, { ...formats, width: 2, height: 1 }),
    );
  });
});
