'use strict';

const assert = require('node:assert/strict');
const { randomUUID } = require('node:crypto');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { setImmediate: nextTurn, setTimeout: sleep } = require('node:timers/promises');
const cuda = require('cudajs');

const MIB = 2 ** 20;
/** What users can require: 'cudajs', 'cudajs/gl' and so on. */
const ENTRIES = Object.keys(require('cudajs/package.json').exports)
  .filter((key) => !key.endsWith('.json'))
  .map((key) => key.replace('.', 'cudajs'));
const IS_SANITIZED = 'ASAN_OPTIONS' in process.env;
const DISPOSED = { name: 'TypeError', code: 'ERR_CUDAJS_DISPOSED' };

/** A test that is skipped, with the reason in its name, where `condition` is false. */
function itIf(condition, reason) {
  return (name, fn) => (condition ? it(name, fn) : it.skip(`${name} (needs ${reason})`, fn));
}
const itOnEmulator = (...args) => itIf(cuda.isEmulated(), 'the emulator')(...args);
const itOnGpu = (...args) => itIf(!cuda.isEmulated(), 'a GPU')(...args);
const itWithTwoDevices = (...args) => itIf(cuda.devices.length > 1, 'two devices')(...args);

function hasRuntime() {
  try {
    return cuda.runtime.cudaGetDeviceCount() > 0;
  } catch (error) {
    if (error.code === 'ERR_CUDAJS_NO_RUNTIME') return false;
    throw error;
  }
}
const itWithRuntime = (...args) => itIf(hasRuntime(), 'libcudart')(...args);

/** @param {'cuBLASLt' | 'cuDNN' | 'NCCL'} name */
function hasLibrary(name) {
  try {
    return Boolean(require('../../lib/native/optional-libraries').findOptionalLibrary(name));
  } catch (error) {
    if (error.code?.startsWith('ERR_CUDAJS_NO_')) return false;
    throw error;
  }
}

/** Seeded bytes in which no two nearby ranges look alike. */
function noise(byteLength, seed = 1) {
  const words = new Uint32Array(Math.ceil(byteLength / 4));
  let state = seed * 2654435761 + 1;
  for (let i = 0; i < words.length; i++) {
    state ^= state << 13;
    state ^= state >>> 17;
    words[i] = state ^= state << 5;
  }
  return new Uint8Array(words.buffer, 0, byteLength);
}

function assertSameBytes(actual, expected) {
  const [a, b] = [actual, expected].map((x) => Buffer.from(x.buffer, x.byteOffset, x.byteLength));
  assert.equal(a.length, b.length);
  if (!a.equals(b)) assert.fail(`The bytes differ from ${a.findIndex((x, i) => x !== b[i])} on`);
}

function assertValues(array, expected) {
  assert.deepEqual([...array.toArray()], expected);
}

/** Gives each test of the enclosing suite an empty folder, and returns a maker of paths in it. */
function useFolder() {
  let folder;
  beforeEach(() => (folder = fs.mkdtempSync(path.join(os.tmpdir(), 'cudajs-test-'))));
  afterEach(() => fs.rmSync(folder, { recursive: true }));
  return (name = '', contents = undefined) => {
    const file = path.join(folder, name);
    if (contents !== undefined) {
      fs.mkdirSync(path.dirname(file), { recursive: true });
      fs.writeFileSync(file, contents);
    }
    return file;
  };
}

/** Gives the enclosing suite a kernel cache that no other file writes to, and returns its path. */
function useOwnCache() {
  const shared = process.env.CUDAJS_CACHE_DIR;
  const own = path.join(os.tmpdir(), `cudajs-cache-${randomUUID()}`);
  before(() => {
    fs.mkdirSync(own, { mode: 0o700 });
    process.env.CUDAJS_CACHE_DIR = own;
  });
  after(() => {
    process.env.CUDAJS_CACHE_DIR = shared;
    fs.rmSync(own, { recursive: true });
  });
  return own;
}

/** Collects garbage, and lets finalizers run. */
async function collect() {
  for (let i = 0; i < 3; i++) {
    await nextTurn();
    globalThis.gc();
    await sleep(2);
  }
}

async function until(condition) {
  const deadline = Date.now() + 30_000;
  while (!condition()) {
    assert.ok(Date.now() < deadline, `Timed out waiting for ${condition}`);
    await sleep(2);
  }
}

module.exports = {
  DISPOSED,
  ENTRIES,
  IS_SANITIZED,
  MIB,
  assertSameBytes,
  assertValues,
  collect,
  hasLibrary,
  hasRuntime,
  itIf,
  itOnEmulator,
  itOnGpu,
  itWithRuntime,
  itWithTwoDevices,
  noise,
  until,
  useFolder,
  useOwnCache,
  ...require('./driver'),
  ...require('./processes'),
};
