'use strict';

// Batched matrix products by cuBLASLt.

const { CUDAError } = require('../..');
const { Library } = require('./library');

/** @import { Call } from './call' */
/** @import { Api, Plan } from './library' */
/** @import { Tensor } from './tensor' */
/**
 * One operand, as rows that lie `pitch` apart, or as such columns if it is transposed.
 * @typedef {{ rows: number, columns: number, isTransposed: boolean, pitch: number, batchStep: number, alignment: number }} Matrix
 */
/**
 * @typedef {object} Product
 * @property {string} dtype
 * @property {boolean} tf32
 * @property {number} batches
 * @property {string} epilogue as cuBLASLt names it
 * @property {Matrix[]} matrices the result, and its two factors
 */

const MAX_WORKSPACE_BYTES = 2 ** 25;
/** @type {Record<string, string>} */
const TYPES = { float16: '16F', bfloat16: '16BF', float32: '32F', float64: '64F' };

const cublas = new Library('cublasLt');

/** @type {(lt: Api, type: number, batches: number, matrix: Matrix) => number} */
function describeMatrix(lt, type, batches, { rows, columns, isTransposed, pitch, batchStep }) {
  const sides = isTransposed ? [rows, columns] : [columns, rows];
  const layout = lt.cublasLtMatrixLayoutCreate(type, ...sides, pitch);
  const set = lt.cublasLtMatrixLayoutSetAttribute;
  set(layout, lt.CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, Int32Array.of(batches), 4);
  set(
    layout,
    lt.CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET,
    BigInt64Array.of(BigInt(batchStep)),
    8,
  );
  return layout;
}

/** @type {(lt: Api, descriptors: number[], alignments: number[]) => any} */
function chooseAlgorithm(lt, descriptors, alignments) {
  const preference = lt.cublasLtMatmulPreferenceCreate();
  /** @type {(name: string, value: ArrayBufferView) => void} */
  const prefer = (name, value) =>
    lt.cublasLtMatmulPreferenceSetAttribute(
      preference,
      lt[`CUBLASLT_MATMUL_PREF_${name}_BYTES`],
      value,
      value.byteLength,
    );
  try {
    prefer('MAX_WORKSPACE', BigUint64Array.of(BigInt(MAX_WORKSPACE_BYTES)));
    alignments.forEach((bytes, i) => prefer(`MIN_ALIGNMENT_${'ABCD'[i]}`, Uint32Array.of(bytes)));
    const found = lt.cublasLtMatmulAlgoGetHeuristic(...descriptors, preference, 1);
    return found.returnAlgoCount > 0 ? found.heuristicResultsArray : undefined;
  } catch (error) {
    if (error instanceof CUDAError && error.code === 'CUBLAS_STATUS_NOT_SUPPORTED')
      return undefined;
    throw error;
  } finally {
    lt.cublasLtMatmulPreferenceDestroy(preference);
  }
}

/**
 * cuBLASLt goes by columns, and so sees each matrix transposed. It is asked for b × a.
 * @type {(lt: Api, handle: number, product: Product) => Plan | undefined}
 */
function planProduct(lt, handle, { dtype, tf32, batches, epilogue, matrices: [out, a, b] }) {
  const worked = dtype === 'float64' ? '64F' : '32F';
  const compute = lt[`CUBLAS_COMPUTE_${worked}${tf32 && dtype === 'float32' ? '_FAST_TF32' : ''}`];
  const operation = lt.cublasLtMatmulDescCreate(compute, lt[`CUDA_R_${worked}`]);
  /** @type {(name: string, value: ArrayBufferView) => void} */
  const set = (name, value) =>
    lt.cublasLtMatmulDescSetAttribute(
      operation,
      lt[`CUBLASLT_MATMUL_DESC_${name}`],
      value,
      value.byteLength,
    );
  set('TRANSA', Int32Array.of(b.isTransposed ? lt.CUBLAS_OP_T : lt.CUBLAS_OP_N));
  set('TRANSB', Int32Array.of(a.isTransposed ? lt.CUBLAS_OP_T : lt.CUBLAS_OP_N));
  set('EPILOGUE', Uint32Array.of(lt[`CUBLASLT_EPILOGUE_${epilogue}`]));

  const layouts = [b, a, out].map((matrix) =>
    describeMatrix(lt, lt[`CUDA_R_${TYPES[dtype]}`], batches, matrix),
  );
  const destroy = () => {
    for (const layout of layouts) lt.cublasLtMatrixLayoutDestroy(layout);
    lt.cublasLtMatmulDescDestroy(operation);
  };
  const [left, right, result] = layouts;
  const alignments = [b, a, out, out].map(({ alignment }) => alignment);
  const chosen = chooseAlgorithm(lt, [handle, operation, left, right, result, result], alignments);
  if (!chosen) return void destroy();

  const algorithm = BigUint64Array.from(chosen.algo.data, (/** @type {number} */ word) =>
    BigInt(word),
  );
  const [one, zero] = [1, 0].map((value) =>
    (worked === '64F' ? Float64Array : Float32Array).of(value),
  );
  return {
    workspaceBytes: chosen.workspaceSize,
    destroy,
    run([outAt, aAt, bAt, biasAt], workspace, stream) {
      if (biasAt) set('BIAS_POINTER', BigUint64Array.of(BigInt(biasAt)));
      lt.cublasLtMatmul(
        ...[handle, operation, one, bAt, left, aAt, right, zero, outAt, result, outAt, result],
        ...[algorithm, workspace, chosen.workspaceSize, stream],
      );
    },
  };
}

/**
 * @param {Call} call
 * @param {Product} product
 * @param {Tensor[]} tensors the result, its factors, and the bias if the epilogue has one
 * @returns {boolean} false if cuBLASLt has no kernel for it
 */
const runProduct = (call, product, tensors) => cublas.run(call, product, planProduct, tensors);

exports.runProduct = runProduct;
