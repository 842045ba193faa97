'use strict';

// The values that are tried in every place, in groups. Each is given by a function that returns it.

const cuda = require('cudajs');
const { Tensor } = require('cudajs/ops');

/** What an argument's own getter, conversion or body throws. It may come back as it is. */
const THROWN = new Error('thrown by an argument');
const fail = () => {
  throw THROWN;
};

const keptValues = new WeakSet();
const isKept = (value) => keptValues.has(value);

/** Makes a resource when it is first needed, and again once it has been disposed. */
function kept(make) {
  let value;
  return () => {
    if (!value || value.disposed) keptValues.add((value = make()));
    return value;
  };
}

const just = (...values) => values.map((value) => () => value);
const ints = kept(() => new cuda.Int32Buffer(4));
const disposed = (resource) => (resource.dispose(), resource);

function damagedViews() {
  const detached = new Int32Array(4);
  structuredClone(detached, { transfer: [detached.buffer] });
  const resizable = new ArrayBuffer(16, { maxByteLength: 16 });
  const outOfBounds = new Int32Array(resizable, 8, 2);
  resizable.resize(4);
  return { detached, outOfBounds, resizable };
}

function makeValues() {
  const { detached, outOfBounds, resizable } = damagedViews();
  const revoked = Proxy.revocable({}, {});
  revoked.revoke();
  return {
    undefined: just(undefined),
    null: just(null),
    boolean: just(true),
    zero: just(0, -0),
    small: just(1, 2, 4),
    huge: just(2 ** 52),
    negative: just(-1, -(2 ** 53)),
    fraction: just(0.5),
    wild: just(NaN, 1e30, Infinity, -Infinity),
    bigint: just(1n, 2n ** 64n),
    symbol: just(Symbol('odd')),
    string: just('k', 'both', '\0'),
    function: just(
      () => {},
      async () => {},
      fail,
    ),
    empty: [() => []],
    list: [() => [1, 2], () => [[]]],
    object: [() => ({}), () => Object.create(null)],
    record: [
      () => ({ valueOf: fail }),
      () => ({ length: 2 ** 52 }),
      () => ({ ptr: 8, byteLength: 8 }),
    ],
    trap: just(revoked.proxy, new Proxy({}, { get: fail, has: fail, ownKeys: fail })),
    impostor: [() => new Proxy(ints(), {}), () => Object.create(ints())],
    hostArray: just(new Int32Array(4), new Int32Array(resizable), new DataView(resizable)),
    hostBuffer: just(resizable, new SharedArrayBuffer(8)),
    detached: just(detached, detached.buffer, outOfBounds),
    aborted: just(AbortSignal.abort(THROWN)),
    array: [
      ints,
      ...[cuda.Uint8Buffer, cuda.Int64Buffer, cuda.Float16Buffer].map((Class) =>
        kept(() => new Class(16)),
      ),
    ],
    memory: [
      () => ints().buffer,
      kept(() => new cuda.PinnedMemory(16)),
      kept(() => new cuda.ManagedMemory(16)),
      kept(() => new cuda.RegisteredMemory(new SharedArrayBuffer(16))),
    ],
    disposed: [
      ...[cuda.Int32Buffer, cuda.CUDABuffer].map((Class) => () => disposed(new Class(4))),
      () => disposed(new Tensor(ints())),
    ],
    tensor: [
      kept(() => new Tensor(ints(), [2, 2])),
      kept(() => new Tensor(ints(), [2, 2]).transpose()),
    ],
    stream: [kept(() => new cuda.CUDAStream())],
    event: [kept(() => new cuda.CUDAEvent({ timing: true }))],
    device: [() => cuda.devices[0]],
    handle: [kept(() => new cuda.Int32Buffer(4).getIpcHandle())],
  };
}

const VALUES = makeValues();

module.exports = { THROWN, VALUES, isKept, kept };
