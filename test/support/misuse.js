'use strict';

// Calls every public function, constructor, method and getter with values that it does not expect.

const assert = require('node:assert/strict');
const fc = require('fast-check');
const cuda = require('cudajs');
const gl = require('cudajs/gl');
const { startWorker } = require('.');
const { loadGl } = require('./gl');

const SOURCE = '__device__ int g; __global__ void k(const int *x, float y) {}';
const OPTION_NAMES =
  `device isolated stream signal priority timing interprocess threads grid block sharedMemory cooperative
  cluster signature width height out flip from to access layout attributes indices color transform pointSize blend uniforms
  shaders rectangle ptr byteLength length`.split(/\s+/);
/** These take raw handles, as unsafe as C, or would undo the setting for the others. */
const LEFT_OUT =
  /^(fromHandle|reset|setFlags|driver|runtime|nvrtc|setDefaultAllocator|constructor|prototype|name|length)$/;
const EXPECTED = /^(TypeError|RangeError|SyntaxError|CUDAError|AbortError|Sentinel)$/;

function makeObjects() {
  const context = gl.createContext();
  const own = loadGl();
  const resources = [
    gl.registerBuffer(own.createBuffer(new Int32Array(4))),
    gl.registerImage(own.createCanvas(2, 2), 0x8d41),
  ];
  const [array, stream, module] = [
    new cuda.Int32Buffer(4),
    new cuda.CUDAStream(),
    cuda.compile(SOURCE),
  ];
  const disposed = new cuda.Int32Buffer(4);
  disposed.dispose();
  return [
    ...[
      array,
      disposed,
      new cuda.Uint8Buffer(16),
      new cuda.Int64Buffer(2),
      new cuda.Float32Buffer(6),
      new cuda.Float16Buffer(2),
    ],
    ...[
      array.buffer,
      new cuda.PinnedMemory(16),
      new cuda.ManagedMemory(16),
      new cuda.RegisteredMemory(new SharedArrayBuffer(16)),
    ],
    ...[stream, new cuda.CUDAEvent({ timing: true }), cuda.devices[0], array.getIpcHandle()],
    ...[module, module.kernel('k'), stream.capture(() => stream.fill(array, 1))],
    ...[
      context,
      ...resources,
      ...gl.mapResources(resources),
      new gl.Renderer({ width: 2, height: 2 }),
    ],
  ];
}

function makeOddities(fromWorker) {
  const detached = new Int32Array(4);
  structuredClone(detached, { transfer: [detached.buffer] });
  const resizable = new ArrayBuffer(16, { maxByteLength: 16 });
  const outOfBounds = new Int32Array(resizable, 8, 2);
  resizable.resize(4);
  const revoked = Proxy.revocable({}, {});
  revoked.revoke();
  const fail = () => {
    throw Object.assign(new Error('thrown by an argument'), { name: 'Sentinel' });
  };
  return [
    ...[
      undefined,
      null,
      NaN,
      -1,
      -0,
      0,
      0.5,
      1,
      2,
      4,
      2 ** 52,
      -(2 ** 53),
      1e30,
      Infinity,
      -Infinity,
      1n,
      2n ** 64n,
      true,
      Symbol('odd'),
    ],
    ...[
      'k',
      'g',
      '\0',
      'both',
      [],
      [1, 2],
      [[]],
      {},
      Object.create(null),
      () => {},
      async () => {},
      fail,
      { valueOf: fail },
      { length: 2 ** 52 },
    ],
    ...[
      detached,
      detached.buffer,
      resizable,
      outOfBounds,
      new Int32Array(resizable),
      new DataView(resizable),
      new Int32Array(4),
      new SharedArrayBuffer(8),
    ],
    ...[
      revoked.proxy,
      new Proxy({}, { get: fail, has: fail }),
      AbortSignal.abort(),
      { ptr: 8, byteLength: 8 },
      ...fromWorker,
    ],
  ];
}

function* membersOf(start) {
  for (
    let level = start;
    level && level !== Object.prototype && level !== Function.prototype;
    level = Object.getPrototypeOf(level)
  ) {
    for (const key of Reflect.ownKeys(level)) {
      const { value, get = value } = Object.getOwnPropertyDescriptor(level, key);
      if (typeof get === 'function' && !LEFT_OUT.test(String(key))) yield [String(key), get];
    }
  }
}

async function misuse(name, call, values, seed) {
  // Indices, since fast-check itself would set off the traps.
  const value = fc.nat(values.length - 1);
  const options = fc.dictionary(fc.constantFrom(...OPTION_NAMES), value, { maxKeys: 3 });
  const anything = fc.oneof(
    { arbitrary: value, weight: 4 },
    options,
    fc.array(value, { maxLength: 2 }),
  );
  const build = (plan) => {
    if (typeof plan === 'number') return values[plan];
    if (Array.isArray(plan)) return plan.map(build);
    return (
      plan && Object.fromEntries(Object.entries(plan).map(([key, index]) => [key, values[index]]))
    );
  };
  const calls = fc.tuple(fc.option(value, { freq: 2 }), fc.array(anything, { maxLength: 4 }));
  for (const [self, args] of fc.sample(calls, { seed, numRuns: 120 }).map(build)) {
    try {
      const result = call(self, args);
      if (result instanceof Promise) await result;
      else if (require('node:util').types.isGeneratorObject(result)) result.next();
    } catch (error) {
      assert.ok(
        EXPECTED.test(error.name) || /^ERR_CUDAJS_(GL|CHANNEL)$/.test(error.code),
        `${name}: ${error.stack}`,
      );
    }
  }
}

async function misuseEverything(seed) {
  const worker = startWorker(({ cuda, send }) => {
    const array = new cuda.Int32Buffer(1);
    send([array, array.buffer, array.getIpcHandle(), new cuda.CUDAStream()]);
  });
  const [fromWorker] = await Promise.all([worker.receive(), worker.done]);
  let objects = makeObjects();
  const valuesNow = () => [
    ...objects,
    new Proxy(objects[0], {}),
    Object.create(objects[0]),
    ...makeOddities(fromWorker),
  ];

  let count = 0;
  for (const [name, exported] of Object.entries({ ...cuda, ...gl })) {
    if (typeof exported !== 'function' || LEFT_OUT.test(name)) continue;
    const isClass = /^[A-Z]/.test(name);
    const calls = [[name, (self, args) => (isClass ? new exported(...args) : exported(...args))]];
    for (const [key, member] of membersOf(exported))
      calls.push([`${name}.${key}`, (self, args) => member.apply(self ?? exported, args)]);
    // These give CUDADevice's constructor flags, and NVRTC a source, neither of which is the point.
    const values = valuesNow().filter(
      (value) =>
        !(name === 'CUDADevice' && [1, 2, 4].includes(value)) &&
        !(/^(compile|build)/.test(name) && typeof value === 'string'),
    );
    for (const [label, call] of calls) await misuse(label, call, values, seed + count++);
  }
  for (const i of objects.keys()) {
    for (const [key, member] of membersOf(Object.getPrototypeOf(objects[i]))) {
      if (objects.filter((object) => object.disposed).length > 1) objects = makeObjects();
      // Once is enough for those, since they leave nothing to misuse.
      if (/dispose\)?$|close/.test(key) && i > 0) continue;
      await misuse(
        `${objects[i].constructor.name}#${key}`,
        (self, args) => member.apply(self ?? objects[i], args),
        valuesNow(),
        seed + count++,
      );
    }
  }
  assert.ok(count > 300, `${count} members`);
  assert.deepEqual([...new cuda.Int32Buffer([1, 2], { device: 0 })], [1, 2]);
  cuda.devices[0].synchronize();
}

module.exports = { misuseEverything };
