'use strict';

// Brings tensors from a file to a device.

const { CUDAStream } = require('../..');
const { checkStream, pacing, viewOf } = require('../../internal');
const { moveInChunks } = require('./chunks');
const { axesOf, kernelNamed } = require('./kernels');
const { allocateTensor, arrayOf } = require('./tensors');

/** @import { Tensor } from '../ops' */
/** @import { DType } from '../../internal' */
/** @import { Input } from './files' */
/** @import { Shape } from './tensors' */
/**
 * A tensor in a file, whose size has been checked against the file's.
 * @typedef {object} Entry
 * @property {DType} type
 * @property {Shape} shape
 * @property {number} position
 * @property {boolean} [isBigEndian]
 * @property {number[]} [order] unless it is in C order, its axes from the one that changes fastest
 */

/** @type {Record<number, 'swap16' | 'swap32' | 'swap64'>} */
const SWAPS = { 2: 'swap16', 4: 'swap32', 8: 'swap64' };

/**
 * @param {Entry} entry
 * @param {Tensor} tensor
 * @param {CUDAStream} stream
 */
function extentOf({ type, position, isBigEndian, order = [] }, tensor, stream) {
  const { shape, strides, length } = tensor;
  const moved = length > 0 ? order.filter((axis) => shape[axis] > 1) : [];
  const isInCOrder = moved.every((axis, i) => i === 0 || axis < moved[i - 1]);
  const pick = (/** @type {Shape} */ list) => moved.map((axis) => list[axis]);
  return {
    position,
    length,
    elementBytes: type.bytes,
    stream,
    array: arrayOf(tensor),
    swap: isBigEndian ? SWAPS[type.bytes] : undefined,
    axes: isInCOrder ? undefined : axesOf(pick(shape), pick(strides)),
  };
}

/**
 * @param {Input} input
 * @param {import('./chunks').Chunk<ReturnType<typeof extentOf>>} chunk
 * @param {import('./chunks').Slot} slot
 */
async function upload(input, { position, byteLength, stream, pieces }, slot) {
  await input.readInto(slot.bytes.subarray(0, byteLength), position);
  const [staged, streamId] = [viewOf(slot.array), checkStream(stream)];
  for (const { extent, first, count, at } of pieces) {
    const { array, swap, axes, elementBytes } = extent;
    const end = at + count * elementBytes;
    if (swap) slot.bytes.subarray(at, end)[swap]();
    if (axes) {
      const args = [slot.array.subarray(at, end), array, axes, 0, first, count, elementBytes];
      kernelNamed('scatter').launch(stream.device, { threads: count, stream }, args);
    } else {
      const target = viewOf(array).part(first, count);
      target.copyAfterEarlierWork(staged.part(at, end - at), streamId);
    }
  }
  await stream.finished();
}

/**
 * @param {Input} input
 * @param {Entry[]} entries
 * @param {{ device: number, signal?: AbortSignal }} settings
 * @returns {Promise<Tensor[]>} in the order of the entries
 */
async function loadTensors(input, entries, { device, signal }) {
  const stream = new CUDAStream({ device });
  /** @type {Tensor[]} */
  const tensors = [];
  try {
    // All memory is taken first, so that a shortage shows before anything is read.
    for (const { type, shape } of entries) {
      tensors.push(allocateTensor(type, shape, device));
      await pacing.pause(signal);
    }
    const extents = entries.map((entry, i) => extentOf(entry, tensors[i], stream));
    extents.sort((a, b) => a.position - b.position);
    if (extents.some(({ axes }) => axes)) await kernelNamed('scatter').prepare(device, signal);
    await moveInChunks(extents, signal, (chunk, slot) => upload(input, chunk, slot));
    return tensors;
  } catch (error) {
    for (const tensor of tensors) tensor.dispose();
    throw error;
  } finally {
    stream.dispose();
  }
}

exports.loadTensors = loadTensors;
