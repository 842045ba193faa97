'use strict';

// Matrix products by the kernel in kernels/product.cu.

const { PRODUCT_LANES } = require('../constants');
const { mergeAxes, sizeOf } = require('../shapes');
const { typeNames } = require('../types');
const { axesStruct } = require('./axes');

/** @import { Program } from '../planning/program' */
/** @import { Region } from '../planning/region' */
/** @import { Epilogue } from './layer' */

/** Up to these, the kernel ends sooner than a call of cuBLASLt returns. */
const [SMALL_TILES, SMALL_TERMS] = [256, 256];
/** The results along each side that a thread takes, when there are many. */
const MOST_PER_THREAD = 4;

/** @type {(out: Region, side: number) => number} */
const tilesOf = ({ shape }, side) =>
  sizeOf(shape.map((size, axis) => (axis < shape.length - 2 ? size : Math.ceil(size / side))));

/** @type {(out: Region, a: Region) => boolean} */
const isSmallProduct = (out, a) =>
  tilesOf(out, PRODUCT_LANES) <= SMALL_TILES && Number(a.shape.at(-1)) <= SMALL_TERMS;

/**
 * @param {Program} program
 * @param {Region[]} regions the result and its two factors, with the same leading axes
 * @param {Epilogue} epilogue
 */
function multiplyByKernel(program, [out, a, b], { bias, activation = 'Same' }) {
  const [[rows, terms], columns] = [a.shape.slice(-2), out.shape.at(-1)];
  const [left, right, result] = [a, b, out].map(({ strides }) => strides.slice(-2));
  const batches = mergeAxes(out.shape.slice(0, -2), [a.strides, b.strides, out.strides]);
  const per = tilesOf(out, PRODUCT_LANES) <= SMALL_TILES ? 1 : MOST_PER_THREAD;
  const appendix = `
struct Activation {
  template <class T>
  __device__ static T of(T x) {
    return ${activation}<T>(x);
  }
};
`;
  program.launch(
    'product',
    `product<${per}, Activation, ${typeNames(out.type)}>`,
    { grid: tilesOf(out, per * PRODUCT_LANES), appendix },
    [
      ...[a, b, bias, out],
      [rows, left[0], 0, result[0]],
      [columns, 0, right[1], result[1]],
      [terms, left[1], right[0], 0],
      axesStruct(batches, 3),
    ],
  );
}

exports.isSmallProduct = isSmallProduct;
exports.multiplyByKernel = multiplyByKernel;
