'use strict';

// The numbers that JavaScript and the C in src/ops must agree on.
// The build turns this file into ops_abi.h, so it must not require anything.

/** Which library a routine calls. */
const Library = Object.freeze({
  CUBLAS_LT: 0,
  CUDNN: 1,
});

/** The parameters of a routine that calls cuBLASLt. The first two are its functions. */
const Product = Object.freeze({
  MATMUL: 0,
  SET_ATTRIBUTE: 1,
  HANDLE: 2,
  OPERATION: 3,
  ALGORITHM: 4,
  ALPHA: 5,
  BETA: 6,
  /** Three: of the left factor, the right one and the result. */
  LAYOUTS: 7,
  /** Their three addresses. */
  MATRICES: 8,
  /** An address, or null. */
  BIAS: 9,
  WORKSPACE: 10,
  WORKSPACE_BYTES: 11,
});

/** The parameters of a routine that runs one of cuDNN's engines. The first six are its functions. */
const Engine = Object.freeze({
  SET_STREAM: 0,
  CREATE: 1,
  SET_ATTRIBUTE: 2,
  FINALIZE: 3,
  EXECUTE: 4,
  DESTROY: 5,
  HANDLE: 6,
  PLAN: 7,
  TENSOR_COUNT: 8,
  /** The id of each tensor. */
  IDS: 9,
  /** The address of each, or its value if it is one of the last VALUE_COUNT. */
  TENSORS: 10,
  VALUE_COUNT: 11,
  WORKSPACE: 12,
});

exports.Engine = Engine;
exports.Library = Library;
exports.Product = Product;
