'use strict';

// Brings tensors from their devices to a file.

const { CUDAStream } = require('../..');
const { DTYPES, unscoped } = require('../../internal');
const { moveInChunks } = require('./chunks');
const { replaceFile } = require('./files');
const { axesOf, kernelNamed } = require('./kernels');
const { Source } = require('./source');
const { arrayOf } = require('./tensors');

/** @import { Tensor } from '../ops' */
/** @import { Write } from './files' */

/**
 * @param {Tensor} tensor
 * @param {number} position
 * @param {CUDAStream} stream
 */
function extentOf(tensor, position, stream) {
  const { shape, strides, offset, length, dtype, isContiguous } = tensor;
  return {
    position,
    length,
    elementBytes: DTYPES[dtype].bytes,
    stream,
    source: new Source(arrayOf(tensor)),
    offset,
    axes: isContiguous ? undefined : axesOf(shape.toReversed(), strides.toReversed()),
  };
}

/** @typedef {ReturnType<typeof extentOf>} Extent */

/**
 * @param {Write} write
 * @param {import('./chunks').Chunk<Extent>} chunk
 * @param {import('./chunks').Slot} slot
 */
async function download(write, { position, byteLength, stream, pieces }, slot) {
  for (const { extent, first, count, at } of pieces) {
    const { source, axes, offset, elementBytes } = extent;
    const staged = slot.array.subarray(at, at + count * elementBytes);
    if (axes) {
      const args = [staged, source.bytes, axes, offset, first, count, elementBytes];
      kernelNamed('gather').launch(stream.device, { threads: count, stream }, args);
    } else {
      const part = source.bytes.subarray(first * elementBytes, (first + count) * elementBytes);
      stream.copy(/** @type {any} */ (staged), /** @type {any} */ (part));
    }
  }
  await stream.finished();
  await write(slot.bytes.subarray(0, byteLength), position);
}

/**
 * Writes a header, and after it each tensor as it is at this call, in C order.
 * @param {string} file
 * @param {Uint8Array} header
 * @param {Tensor[]} tensors with the widest elements first, so that all are aligned in a slot
 * @param {{ caller: string, signal?: AbortSignal }} settings
 */
async function saveTensors(file, header, tensors, { caller, signal }) {
  /** @type {CUDAStream[]} by device */
  const streams = [];
  /** @type {Extent[]} */
  const extents = [];
  try {
    unscoped(() => {
      let position = header.length;
      for (const tensor of tensors) {
        const { device } = tensor;
        const extent = extentOf(tensor, position, (streams[device] ??= new CUDAStream({ device })));
        extents.push(extent);
        extent.source.begin(caller);
        position += extent.length * extent.elementBytes;
      }
    });
    await replaceFile(file, signal, async (write) => {
      for (const { source, axes, stream } of extents) {
        await source.ready(signal);
        if (axes) await kernelNamed('gather').prepare(stream.device, signal);
      }
      await write(header, 0);
      await moveInChunks(extents, signal, (chunk, slot) => download(write, chunk, slot));
    });
  } finally {
    for (const { source } of extents) source.end();
    streams.forEach((stream) => stream.dispose());
  }
}

exports.saveTensors = saveTensors;
