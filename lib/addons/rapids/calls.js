'use strict';

// The old package's `runtime` and `driver`, built on the classes so that libcudart is not needed.

const { CUDADevice, CUDAError, driver: rawDriver } = require('../..');
const { check, findView } = require('../../internal');
const { checkBytes, findBytes } = require('./bytes');
const { GraphicsRegisterFlags, graphicsCalls } = require('./graphics');
const { create, destroy, streamOf, synchronize } = require('./streams');

const { checkInteger } = check;

const PointerAttributes = Object.freeze({
  CONTEXT: 1,
  MEMORY_TYPE: 2,
  DEVICE_POINTER: 3,
  HOST_POINTER: 4,
  SYNC_MEMOPS: 6,
  BUFFER_ID: 7,
  IS_MANAGED: 8,
  DEVICE_ORDINAL: 9,
});
const [UNREGISTERED_MEMORY, MANAGED_MEMORY] = [0, 3];

/** @type {(target: unknown, source: unknown, bytes: unknown, stream?: unknown) => void} */
function cudaMemcpy(target, source, bytes, stream) {
  const count = checkInteger('bytes', bytes);
  const [to, from] = [checkBytes('target', target, count), checkBytes('source', source, count)];
  const queue = streamOf(stream);
  if (queue && findView(to) && findView(from)) {
    queue.copy(to, from);
    return;
  }
  // As in CUDA, a copy with ordinary host memory waits for the stream.
  queue?.synchronize();
  if (findView(from)) from.copyInto(to);
  else to.set(from);
}

/** @type {(target: unknown, value: unknown, bytes: unknown, stream?: unknown) => void} */
function cudaMemset(target, value, bytes, stream) {
  const to = checkBytes('target', target, checkInteger('bytes', bytes));
  const queue = streamOf(stream);
  if (queue) queue.fill(to, value);
  else to.fill(value);
}

/** @type {(memory: unknown, attribute: unknown) => any} */
function cuPointerGetAttribute(memory, attribute) {
  const value = CUDADevice.current.callInContext(() =>
    rawDriver.cuPointerGetAttribute(attribute, findBytes(memory) ?? memory),
  );
  const { SYNC_MEMOPS, IS_MANAGED } = PointerAttributes;
  return attribute === SYNC_MEMOPS || attribute === IS_MANAGED ? value !== 0 : value;
}

/** @param {unknown} memory */
function cudaPointerGetAttributes(memory) {
  /** @param {keyof typeof PointerAttributes} name */
  const read = (name) => {
    try {
      return cuPointerGetAttribute(memory, PointerAttributes[name]);
    } catch (error) {
      if (error instanceof CUDAError && error.code === 'CUDA_ERROR_INVALID_VALUE') return undefined;
      throw error;
    }
  };
  return {
    type: read('IS_MANAGED') ? MANAGED_MEMORY : (read('MEMORY_TYPE') ?? UNREGISTERED_MEMORY),
    device: read('DEVICE_ORDINAL') ?? rawDriver.CU_DEVICE_INVALID,
    hptr: read('HOST_POINTER') ?? 0,
    dptr: read('DEVICE_POINTER') ?? 0,
  };
}

exports.driver = Object.freeze({ PointerAttributes, cuPointerGetAttribute });
exports.runtime = Object.freeze({
  ...graphicsCalls,
  GraphicsRegisterFlags,
  create,
  cudaMemGetInfo: () => CUDADevice.current.memoryInfo(),
  cudaMemcpy,
  cudaMemset,
  cudaPointerGetAttributes,
  destroy,
  synchronize,
});
