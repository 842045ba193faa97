'use strict';

/** @type {(message: string, cause?: unknown) => Error} */
exports.ncclError = (message, cause) =>
  Object.assign(new Error(message, cause ? { cause } : {}), { code: 'ERR_CUDAJS_NCCL' });

/** @type {(message: string) => Error} */
exports.timeoutError = (message) =>
  Object.assign(new Error(message), { code: 'ERR_CUDAJS_TIMEOUT' });
