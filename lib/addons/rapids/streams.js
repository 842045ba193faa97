'use strict';

// The old package names a stream by its handle.

const { CUDADevice, CUDAStream } = require('../..');
const { check, unscoped } = require('../../internal');

const { rangeError } = check;

/** @type {Map<unknown, CUDAStream>} */
const created = new Map();

/**
 * @param {unknown} handle
 * @returns {CUDAStream | undefined} undefined for the default stream, on which calls block
 */
function streamOf(handle) {
  if (!handle) return undefined;
  if (handle instanceof CUDAStream) return handle;
  return created.get(handle) ?? CUDAStream.fromHandle(handle);
}

function create() {
  const stream = unscoped(() => new CUDAStream());
  created.set(stream.handle, stream);
  return stream.handle;
}

/** @param {unknown} handle */
function destroy(handle) {
  const stream = created.get(handle);
  if (!stream) throw rangeError('stream', 'one that create() made', handle);
  created.delete(handle);
  stream.dispose();
}

/** @param {unknown} [handle] */
function synchronize(handle) {
  (streamOf(handle) ?? CUDADevice.current).synchronize();
}

exports.create = create;
exports.destroy = destroy;
exports.streamOf = streamOf;
exports.synchronize = synchronize;
