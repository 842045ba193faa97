'use strict';

// The tensors that this entry makes.

const cuda = require('../..');
const { check, checkType } = require('../../internal');
const { Tensor } = require('../ops');
const { Refusal } = require('./refusals');

/** @import { CUDAArray, DType } from '../../internal' */
/** @typedef {readonly number[]} Shape */

/** As in cudajs/ops. */
const MAX_RANK = 8;

/** @type {Map<DType, any>} */
const CLASSES = new Map(
  Object.values(cuda)
    .filter((value) => Object(value).prototype instanceof cuda.CUDAArray)
    .map((Class) => [checkType(Class), Class]),
);

/** Like an operator's result, and unlike a view, it frees its memory when it is disposed. */
class LoadedTensor extends Tensor {
  /** @override */
  dispose() {
    super.dispose();
    this.array.dispose();
  }
}

/** @param {Shape} shape */
const sizeOf = (shape) => shape.reduce((size, each) => size * each, 1);

/**
 * A tensor with whatever contents its memory had before.
 * @type {(type: DType, shape: Shape, device: number) => Tensor}
 */
function allocateTensor(type, shape, device) {
  const array = CLASSES.get(type).allocUnsafe(sizeOf(shape), { device });
  try {
    return new LoadedTensor(array, shape);
  } catch (error) {
    array.dispose();
    throw error;
  }
}

/** @type {(tensor: Tensor) => CUDAArray} */
const arrayOf = (tensor) => /** @type {any} */ (tensor.array);

/**
 * @param {string} name
 * @param {unknown} value
 * @returns {Tensor}
 */
function checkTensor(name, value) {
  if (value instanceof cuda.CUDAArray) return new Tensor(/** @type {any} */ (value));
  if (!(value instanceof Tensor)) throw check.typeError(name, 'a Tensor or a CUDAArray', value);
  if (value.disposed) throw check.disposedError(`${name} has been disposed`);
  return value;
}

/**
 * @param {string} what how the message names the tensor
 * @param {Shape} shape
 */
function checkRank(what, shape) {
  if (shape.length > MAX_RANK)
    throw new Refusal(`holds ${what} of ${shape.length} axes, and the limit is ${MAX_RANK}`);
}

exports.MAX_RANK = MAX_RANK;
exports.allocateTensor = allocateTensor;
exports.arrayOf = arrayOf;
exports.checkRank = checkRank;
exports.checkTensor = checkTensor;
exports.sizeOf = sizeOf;
