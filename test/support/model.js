'use strict';

// Random use of the library beside a model in plain typed arrays. Every read is compared.

const assert = require('node:assert/strict');
const cuda = require('cudajs');
const { DISPOSED, assertSameBytes, noise, stall } = require('.');

const { CUDAEvent, CUDAStream, Int32Buffer } = cuda;
const MAX_VIEWS = 24;
const SOURCE = `__global__ void add(int *x, int by, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) x[i] += by;
}`;

/** A view is { array, model, block }. All views of one allocation share its block. */
class Model {
  #state;
  #views = [];

  constructor(seed) {
    this.#state = (seed * 2654435761) >>> 0 || 1;
    this.#start();
  }

  #start() {
    this.add = cuda.compile(SOURCE).kernel('add');
    this.streams = Array.from({ length: 3 }, () => new CUDAStream());
    this.event = new CUDAEvent();
  }

  #random(limit) {
    let x = this.#state;
    x ^= x << 13;
    x ^= x >>> 17;
    this.#state = (x ^= x << 5) >>> 0;
    return this.#state % limit;
  }

  #pick(list) {
    return list[this.#random(list.length)];
  }

  #values(length) {
    return new Int32Array(noise(4 * length, this.#random(2 ** 20)).buffer);
  }

  #keep(array, model, block = { streams: new Set() }) {
    if (this.#views.push({ array, model, block }) > MAX_VIEWS) this.#views.shift();
  }

  /** Picks a stream, and orders it after the other streams' work on the views, as a user must. */
  #streamFor(...views) {
    const stream = this.#pick(this.streams);
    for (const { block } of views) {
      for (const other of block.streams)
        if (other !== stream) stream.wait((other.record(this.event), this.event));
      block.streams = new Set([stream]);
    }
    return this.#random(200) === 0 ? stall(stream, 1) : stream;
  }

  #allocate() {
    const length = 1 + this.#random(this.#random(100) === 0 ? 300_000 : 300);
    const Memory = [cuda.PinnedMemory, cuda.ManagedMemory][this.#random(40)];
    const model = this.#random(2) ? this.#values(length) : new Int32Array(length);
    const array = Memory ? new Int32Buffer(new Memory(4 * length)) : new Int32Buffer(length);
    if (model[0]) array.set(model);
    else model.fill(0);
    this.#keep(array, model, { streams: new Set(), isOnHost: Boolean(Memory) });
  }

  /** Two parts of one length. They may overlap. */
  #pair(a, b) {
    const length = this.#random(Math.min(a.model.length, b.model.length) + 1);
    return [a, b].map(({ array, model }) => {
      const start = this.#random(model.length - length + 1);
      return {
        array: array.subarray(start, start + length),
        model: model.subarray(start, start + length),
      };
    });
  }

  #forget(block) {
    const gone = this.#views.filter((view) => view.block === block);
    this.#views = this.#views.filter((view) => view.block !== block);
    return gone;
  }

  #operations = {
    allocate: () => this.#allocate(),
    view: (a) => {
      const [{ array, model }] = this.#pair(a, a);
      if (model.length > 0) this.#keep(array, model, a.block);
    },
    slice: ({ array, model }) => this.#keep(array.slice(), model.slice()),
    read: ({ array, model }) => assertSameBytes(array.toArray(), model),
    readOne: ({ array, model }) => {
      const i = this.#random(model.length);
      assert.equal(array[i], model[i]);
    },
    readLater: async ({ array, model }) => assertSameBytes(await array.toArrayAsync(), model),
    write: ({ array, model }) => {
      model.set(this.#values(model.length));
      return this.#random(2) ? array.set(model) : array.setAsync(model);
    },
    copy: (a, b) => {
      const [to, from] = this.#pair(a, b);
      to.array.set(from.array);
      to.model.set(from.model);
    },
    queueCopy: (a, b) => {
      const [to, from] = this.#pair(a, b);
      this.#streamFor(a, b).copy(to.array, from.array);
      to.model.set(from.model);
    },
    queueFill: (a) => {
      const value = this.#random(1000);
      this.#streamFor(a).fill(a.array, value);
      a.model.fill(value);
    },
    launch: (a) => {
      const { array, model } = a;
      const stream = this.#streamFor(a);
      const launch = () =>
        this.add.launch({ threads: model.length, stream }, array, 3, model.length);
      if (this.#random(20)) launch();
      else cuda.scope(() => stream.capture(launch).launch(stream));
      model.forEach((value, i) => (model[i] = value + 3));
    },
    dispose: ({ array, block }) => {
      array.buffer.dispose();
      for (const view of this.#forget(block)) assert.throws(() => view.array.toArray(), DISPOSED);
    },
    drop: ({ block }) => void this.#forget(block),
  };

  #rareOperations = {
    share: ({ array, model, block }) => {
      if (block.isOnHost) return;
      const handle = array.getIpcHandle();
      const opened = Int32Buffer.fromIpcHandle(JSON.stringify(handle));
      handle.close();
      assertSameBytes(opened.toArray(), model);
      opened.fill(1).dispose();
      model.fill(1);
    },
    replaceStream: async () => {
      const stream = this.streams.shift();
      const finished = stream.finished();
      stream.dispose();
      await finished;
      for (const { block } of this.#views) block.streams.delete(stream);
      this.streams.push(new CUDAStream());
    },
    collect: () => (this.#random(10) ? undefined : cuda.trimMemory()),
  };

  async step() {
    if (this.#views.length === 0) this.#allocate();
    const [name, operate] = this.#pick(
      Object.entries(this.#random(50) ? this.#operations : this.#rareOperations),
    );
    try {
      await operate(this.#pick(this.#views), this.#pick(this.#views));
    } catch (cause) {
      throw new Error(`"${name}" went wrong`, { cause });
    }
  }

  reset() {
    cuda.devices[0].reset();
    for (const { array } of this.#views.splice(0)) assert.throws(() => array.toArray(), DISPOSED);
    this.#start();
  }

  finish() {
    for (const view of this.#views.splice(0)) this.#operations.read(view);
  }
}

module.exports = { Model };
