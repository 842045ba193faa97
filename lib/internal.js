'use strict';

// All that an add-on may use of the core beyond index.js. Users cannot import this.

const { ADOPT, Lifetime, Resource, unscoped } = require('./native/lifetime');

/** @typedef {import('./array/array').CUDAArray} CUDAArray */
/** @typedef {import('./kernel/sequence').Role} Role */
/** @typedef {import('./kernel/sequence').Step} Step */
/** @typedef {import('./kernel/sequence').Word} Word */
/** @typedef {import('./memory/view').View} View */
/** @typedef {import('./native/native').ProgramInput} ProgramInput */
/** @typedef {import('./util/dtype').DType} DType */
/** @typedef {import('./util/dtype').HostArray} HostArray */
/**
 * @template T
 * @typedef {import('./util/pacing').Paced<T>} Paced
 */

// Reading users' arguments, with the same rules and messages as the core.
exports.check = {
  ...require('./util/check'),
  ...require('./memory/array-protocol'),
  /** Rewords the driver's refusal of an argument that only it can judge. */
  explaining: require('./util/error').explaining,
};
exports.checkDevice = require('./device/device').checkDevice;
exports.checkType = require('./util/dtype').checkType;
/** For a stream whose work a graph cannot hold. */
exports.checkStream = require('./stream/stream-argument').checkStream;
/** For a stream whose work goes into the graph during a capture. */
exports.checkQueue = require('./stream/stream-argument').checkQueue;

/** The element types: their sizes, their names in C, and their conversions. */
exports.DTYPES = require('./util/dtype').DTYPES;
/** The View behind an array, which orders work on it and guards its range, or else undefined. */
exports.findView = require('./memory/operand').findView;
/** The same, but it throws for what is not an array. */
exports.viewOf = require('./memory/operand').viewOf;

// A class that owns something extends Resource and gives it a Lifetime, so that `dispose`, `scope`
// and a device reset all end it.
exports.Resource = Resource;
exports.Lifetime = Lifetime;
/** Lets a constructor tell the library's own calls from a user's. */
exports.ADOPT = ADOPT;
/** Makes something that has to outlive the user's current scope. */
exports.unscoped = unscoped;

/** Allocates a result without waiting for the stream that last used that memory. */
exports.allocateOnStream = require('./array/array').allocateOnStream;
/** Makes a buffer of memory that the add-on's C code has mapped. */
exports.bufferOver = require('./memory/buffer').bufferOver;
/** The option to allocate exactly the bytes asked for. */
exports.EXACT_SIZE = require('./memory/buffer').EXACT_SIZE;
/** Starts an IPC export that ends when something other than its handle does. */
exports.beginExport = require('./memory/ipc').beginExport;
/** Makes a list like `devices`, of another class. */
exports.listOfDevices = require('./device/device').listOfDevices;

/** Compiles, keeps and launches an add-on's kernels, and turns their failed checks into errors. */
exports.LazyKernel = require('./compiler/lazy-kernel').LazyKernel;
/** Many launches that are described once, and then queued by one call each time. */
exports.Sequence = require('./kernel/sequence').Sequence;
/** The graph capture that is under way, if any. */
exports.capturing = require('./device/capturing').capturing;

/** The native functions, for an add-on that has C code of its own. */
exports.addon = require('./native/addon').addon;
/** Turns a native wait into a promise. */
exports.settle = require('./native/wait').settle;
/** Keeps the event loop free: long work here goes in slices, and jobs on other threads take `Turns`. */
exports.pacing = { ...require('./util/pacing'), ...require('./util/turns') };

// These two load many files, and so do that only when they are called.
/**
 * The path, functions and constants of one of NVIDIA's libraries.
 * @type {typeof import('./raw/libraries').libraryOf}
 */
exports.libraryOf = (name) => require('./raw/libraries').libraryOf(name);
/**
 * A file in the user's cache folder.
 * @type {typeof import('./compiler/compile-cache').cacheFile}
 */
exports.cacheFile = (name) => require('./compiler/compile-cache').cacheFile(name);
