export * from './typings/arrays.js';
export * from './typings/common.js';
export * from './typings/fft.js';
export * from './typings/fuse.js';
export * from './typings/layers.js';
export * from './typings/linalg.js';
export * from './typings/tensor.js';
