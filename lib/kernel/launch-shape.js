'use strict';

// Turns a launch's options into a grid, a block and shared memory that the device can run.

const { sharedMemoryLimit } = require('../device/compatibility');
const { attributeOf, identityOf } = require('../device/device-properties');
const { addon, driverEnum } = require('../native/addon');
const { checkBoolean, checkInteger, isObject, rangeError, typeError } = require('../util/check');
const { Word } = require('./launch-block');

const WARP = 32;
const AXES = ['X', 'Y', 'Z'];
const UNLIMITED = AXES.map(() => Number.MAX_SAFE_INTEGER);

/** Holds the thread counts of the launch in hand, which may pass 2^32. */
const threadCounts = new Float64Array(3);

/**
 * Writes a count, or up to three, to `out[at]` and on.
 * @param {string} name
 * @param {unknown} extent
 * @param {number} least
 * @param {number[]} limits
 * @param {Uint32Array | Float64Array} out
 * @param {number} at
 */
function readExtent(name, extent, least, limits, out, at) {
  out[at + 1] = out[at + 2] = 1;
  if (typeof extent === 'number') {
    out[at] = checkInteger(name, extent, least, limits[0]);
  } else if (Array.isArray(extent) && extent.length >= 1 && extent.length <= 3) {
    for (let i = 0; i < extent.length && i < 3; i++) {
      out[at + i] = checkInteger(`${name}[${i}]`, extent[i], least, limits[i]);
    }
  } else {
    throw typeError(name, 'a number, or an array of 1 to 3', extent);
  }
}

/** @type {(device: number, kind: 'GRID' | 'BLOCK') => number[]} */
const limitsOf = (device, kind) =>
  AXES.map((axis) => attributeOf(device, `MAX_${kind}_DIM_${axis}`));

/**
 * Refuses the counts that no kernel could be launched with on a device.
 * @param {{ threads?: unknown, grid?: unknown, block?: unknown }} config
 * @param {number} device
 */
function checkExtents({ threads, grid, block }, device) {
  const [blocks, sizes] = [limitsOf(device, 'GRID'), limitsOf(device, 'BLOCK')];
  const counts = blocks.map((count, axis) => count * sizes[axis]);
  const unused = new Float64Array(3);
  if (threads !== undefined) readExtent('threads', threads, 0, counts, unused, 0);
  if (grid !== undefined) readExtent('grid', grid, 0, blocks, unused, 0);
  if (block !== undefined) readExtent('block', block, 1, sizes, unused, 0);
}

class LaunchShape {
  #kernelId;
  #device;
  #bestBlock = 0;
  #bestBlockShared = -1;
  /**
   * The last launch's options, if they were all plain numbers, since a loop repeats them.
   * @type {Record<string, unknown>}
   */
  #last = { threads: NaN, grid: NaN, block: NaN, sharedMemory: NaN };

  /**
   * @param {number} kernelId
   * @param {number} device
   * @param {number} compatibility
   */
  constructor(kernelId, device, compatibility) {
    this.#kernelId = kernelId;
    this.#device = device;
    const names = driverEnum('CUfunction_attribute');
    /** @param {string} name */
    const own = (name) => addon().kernelAttribute(kernelId, names[`CU_FUNC_ATTRIBUTE_${name}`]);

    this.sharedLimit = sharedMemoryLimit(compatibility, device);
    const sharedMemory = own('SHARED_SIZE_BYTES');
    this.attributes = Object.freeze({
      registers: own('NUM_REGS'),
      sharedMemory,
      maxDynamicSharedMemory: Math.max(this.sharedLimit.bytes - sharedMemory, 0),
      localMemory: own('LOCAL_SIZE_BYTES'),
      constantMemory: own('CONST_SIZE_BYTES'),
      maxThreadsPerBlock: own('MAX_THREADS_PER_BLOCK'),
    });
    this.gridLimits = limitsOf(device, 'GRID');
    this.blockLimits = limitsOf(device, 'BLOCK');
    this.canCooperate = attributeOf(device, 'COOPERATIVE_LAUNCH') !== 0;
    this.canCluster = attributeOf(device, 'CLUSTER_LAUNCH') !== 0;
    /** From `__cluster_dims__`, or zeros. */
    this.ownCluster = ['WIDTH', 'HEIGHT', 'DEPTH'].map((side) =>
      this.canCluster ? own(`REQUIRED_CLUSTER_${side}`) : 0,
    );
  }

  /**
   * @param {Readonly<Record<string, unknown>>} config
   * @param {Uint32Array} words
   */
  write(config, words) {
    const { threads, grid, block, sharedMemory, cooperative, cluster } = config;
    const last = this.#last;
    const isOrdinary = cooperative === undefined && cluster === undefined;
    if (
      isOrdinary &&
      threads === last.threads &&
      grid === last.grid &&
      block === last.block &&
      sharedMemory === last.sharedMemory
    )
      return;

    last.block = NaN;
    this.#writeMode(sharedMemory, cooperative, cluster, words);
    this.#writeGrid(threads, grid, block, words);
    if (isOrdinary && !isObject(threads) && !isObject(grid) && !isObject(block)) {
      last.threads = threads;
      last.grid = grid;
      last.block = block;
      last.sharedMemory = sharedMemory;
    }
  }

  /**
   * @param {unknown} sharedMemory
   * @param {unknown} cooperative
   * @param {unknown} cluster
   * @param {Uint32Array} words
   */
  #writeMode(sharedMemory = 0, cooperative = false, cluster, words) {
    words[Word.SHARED] = this.#checkShared(sharedMemory);
    words[Word.COOPERATIVE] = Number(checkBoolean('cooperative', cooperative));
    if (cooperative && !this.canCooperate) throw this.#unsupported('cooperative');
    words[Word.CLUSTER] = 0;
    if (cluster !== undefined) {
      if (!this.canCluster) throw this.#unsupported('cluster');
      readExtent('cluster', cluster, 1, this.gridLimits, words, Word.CLUSTER);
    }
  }

  /**
   * @param {unknown} threads
   * @param {unknown} grid
   * @param {unknown} block
   * @param {Uint32Array} words
   */
  #writeGrid(threads, grid, block, words) {
    if ((threads === undefined) === (grid === undefined)) {
      throw new TypeError('A launch takes either threads, or grid and block');
    }
    if (threads !== undefined) readExtent('threads', threads, 0, UNLIMITED, threadCounts, 0);
    else readExtent('grid', grid, 0, this.gridLimits, words, Word.GRID);
    if (block === undefined && threads !== undefined) this.#chooseBlock(words);
    else this.#readBlock(block, words);
    for (let axis = 0; axis < 3; axis++) this.#fitGrid(axis, threads !== undefined, words);
  }

  /** @param {string} kind */
  #unsupported(kind) {
    return new TypeError(`${identityOf(this.#device).name} cannot make a ${kind} launch`);
  }

  /** @param {unknown} requested */
  #checkShared(requested) {
    const dynamic = checkInteger('sharedMemory', requested);
    const { sharedMemory } = this.attributes;
    const { bytes, reason } = this.sharedLimit;
    if (sharedMemory + dynamic <= bytes) return dynamic;
    throw new RangeError(
      `Shared memory must be at most ${bytes} bytes for ${reason}, ` +
        `but the launch needs ${sharedMemory} static and ${dynamic} dynamic`,
    );
  }

  /**
   * @param {unknown} block
   * @param {Uint32Array} words
   */
  #readBlock(block, words) {
    readExtent('block', block, 1, this.blockLimits, words, Word.BLOCK);
    const size = words[Word.BLOCK] * words[Word.BLOCK + 1] * words[Word.BLOCK + 2];
    const most = this.attributes.maxThreadsPerBlock;
    if (size > most) throw rangeError('block', `at most ${most} threads for this kernel`, size);
  }

  /** @param {Uint32Array} words */
  #chooseBlock(words) {
    if (this.#bestBlockShared !== words[Word.SHARED]) {
      this.#bestBlock = Math.max(addon().kernelBestBlock(this.#kernelId, words[Word.SHARED]), 1);
      this.#bestBlockShared = words[Word.SHARED];
    }
    // Whole warps along x, for coalescing. With more axes, one warp, which leaves room for them.
    const isFlat = threadCounts[1] * threadCounts[2] === 1;
    const warps = isFlat ? Math.max(Math.ceil(threadCounts[0] / WARP), 1) : 1;
    let room = this.#bestBlock;
    for (let axis = 0; axis < 3; axis++) {
      const wanted = axis === 0 ? warps * WARP : Math.max(threadCounts[axis], 1);
      words[Word.BLOCK + axis] = Math.min(wanted, room, this.blockLimits[axis]);
      room = Math.floor(room / words[Word.BLOCK + axis]);
    }
  }

  /**
   * @param {number} axis
   * @param {boolean} isFromThreads
   * @param {Uint32Array} words
   */
  #fitGrid(axis, isFromThreads, words) {
    const cluster = words[Word.CLUSTER] ? words[Word.CLUSTER + axis] : this.ownCluster[axis] || 1;
    if (!isFromThreads) {
      const blocks = words[Word.GRID + axis];
      if (blocks % cluster)
        throw rangeError('grid', `a multiple of the cluster's ${cluster}`, blocks);
      return;
    }
    const size = words[Word.BLOCK + axis];
    const blocks = Math.ceil(threadCounts[axis] / size / cluster) * cluster;
    if (blocks > this.gridLimits[axis]) {
      throw rangeError(
        `threads[${axis}]`,
        `at most ${this.gridLimits[axis] * size}`,
        threadCounts[axis],
      );
    }
    words[Word.GRID + axis] = blocks;
  }
}

exports.LaunchShape = LaunchShape;
exports.checkExtents = checkExtents;
