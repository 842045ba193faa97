export * from './creation.js';
export * from './elementwise.js';
export * from './reductions.js';
export * from './shaping.js';
export * from './tables.js';
