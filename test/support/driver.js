'use strict';

// The driver that cudajs has loaded, called directly, as another library in the process would.

const assert = require('node:assert/strict');
const path = require('node:path');
const koffi = require('koffi');
const cuda = require('cudajs');
const { loadC } = require('./load-c');

const EMULATOR = path.join(__dirname, '../../build/Release/libcudajs-emulator.so');

const functions = new Map();
let library;

function driverFunction(prototype) {
  library ??= koffi.load(cuda.isEmulated() ? EMULATOR : 'libcuda.so.1');
  if (!functions.has(prototype)) functions.set(prototype, library.func(prototype));
  return functions.get(prototype);
}

function call(prototype, ...args) {
  assert.equal(driverFunction(prototype)(...args), 0, prototype);
}

const libc = koffi.load('libc.so.6');
const findInLibc = libc.func('uintptr_t dlsym(void *, const char *)');
const openLibrary = libc.func('void *dlopen(const char *, int)');
const usleep = findInLibc(openLibrary('libc.so.6', 1), 'usleep');

function queueHostFunction(stream, address, argument) {
  cuda.devices[stream.device].callInContext(() =>
    call('int cuLaunchHostFunc(uintptr_t, uintptr_t, uintptr_t)', stream.handle, address, argument),
  );
  return stream;
}

/** Queues work that takes this long, and touches no memory. */
const stall = (stream, milliseconds) => queueHostFunction(stream, usleep, milliseconds * 1000);

let holder;

/**
 * Keeps a stream busy until `letGo`. A test that needs it to be busy uses this, since a slow machine
 * can outlast any stall.
 */
function hold(stream) {
  holder ??= loadC('hold');
  const [address, argument] = ['function', 'argument'].map((name) =>
    holder.func(`uintptr_t hold_${name}()`)(),
  );
  return queueHostFunction(stream, address, argument);
}

const letGo = () => holder?.func('void let_go()')();

/** Checks that nothing so far has waited for a held stream or its event, and lets go. */
function assertHeld(streamOrEvent) {
  assert.equal(streamOrEvent.query(), false);
  letGo();
}

/** Device memory that cudajs does not own. */
function allocateForeign(byteLength) {
  const out = [0];
  cuda.CUDADevice.current.callInContext(() =>
    call('int cuMemAlloc_v2(_Out_ uint64_t *, size_t)', out, byteLength),
  );
  return {
    ptr: Number(out[0]),
    byteLength,
    dispose() {
      call('int cuMemFree_v2(uint64_t)', this.ptr);
      this.ptr = this.byteLength = 0;
    },
  };
}

function fillBehindOurBack(stream, array, byte) {
  call(
    'int cuMemsetD8Async(uint64_t, uint8_t, size_t, uintptr_t)',
    array.address,
    byte,
    array.byteLength,
    stream.handle,
  );
}

const emulator = {
  /** Returns whether the plan before this one had yet to strike. */
  failCall: (name, skip, status) =>
    driverFunction('int cudajsEmulatorFailCall(const char *, int, int)')(name, skip, status) === 1,
  failedCall: () => driverFunction('const char *cudajsEmulatorFailedCall()')(),
  liveCount: (kind) => driverFunction('int cudajsEmulatorLiveCount(const char *)')(kind),
};

module.exports = {
  allocateForeign,
  assertHeld,
  driverFunction,
  emulator,
  fillBehindOurBack,
  hold,
  letGo,
  stall,
};
