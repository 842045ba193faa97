'use strict';

const path = require('node:path');
const { LazyKernel } = require('../../internal');
const { MAX_RANK } = require('./tensors');

/** @import { Shape } from './tensors' */

/** @param {'gather' | 'scatter' | 'unpack'} name */
const kernelNamed = (name) => LazyKernel.inFile(path.join(__dirname, 'kernels.cu'), name);

/**
 * The bytes of the kernels' `Axes`. Both lists start with the axis that changes fastest in the file.
 * @type {(sizes: Shape, strides: Shape) => BigInt64Array}
 */
function axesOf(sizes, strides) {
  const axes = new BigInt64Array(2 * MAX_RANK).fill(1n, 0, MAX_RANK);
  axes.set(sizes.map(BigInt));
  axes.set(strides.map(BigInt), MAX_RANK);
  return axes;
}

exports.axesOf = axesOf;
exports.kernelNamed = kernelNamed;
