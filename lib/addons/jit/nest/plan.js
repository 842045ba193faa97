'use strict';

// Fits a schedule to a body, and refuses one that would race or that no GPU can run.

const { countOf } = require('./sum');
const { SharedTile } = require('./tile');

/** @import { ArrayInfo } from '../ir' */
/** @import { Affine } from './affine' */
/** @import { Analysis } from './analysis' */
/** @import { Cache, Loop, Schedule } from './schedule' */
/**
 * The elements that one index of the body reaches while some loops run.
 * @typedef {object} RegisterTile
 * @property {string} name
 * @property {ArrayInfo} array
 * @property {Cache} cache
 * @property {Affine} affine
 * @property {Loop[]} loops
 * @property {boolean} isWritten
 */

const DEFAULT_BLOCK = 256;
/** These are the same on every CUDA GPU. */
const LIMITS = {
  blockIdx: [2 ** 31 - 1, 65535, 65535],
  threadIdx: [1024, 1024, 64],
  threads: 1024,
  sharedBytes: 48 * 1024,
  registerBytes: 255 * 4,
};
/** Past this, compiling takes minutes. */
const MOST_UNROLLED = 4096;

/** @param {string} reason */
const refusal = (reason) =>
  Object.assign(new RangeError(`The schedule is refused: ${reason}`), {
    code: 'ERR_CUDAJS_SCHEDULE',
  });

/** @type {(what: string, needed: number, limit: number) => void} */
function checkLimit(what, needed, limit) {
  if (needed > limit) throw refusal(`it needs ${needed} ${what}, and the limit is ${limit}`);
}

/** @type {<T>(items: T[], keyOf: (item: T) => string) => T[][]} */
const groupsOf = (items, keyOf) =>
  [...new Set(items.map(keyOf))].map((key) => items.filter((item) => keyOf(item) === key));

class Plan {
  /** @type {SharedTile[]} */
  sharedTiles = [];
  /** @type {RegisterTile[]} */
  registerTiles = [];

  /**
   * @param {Analysis} analysis
   * @param {Schedule} schedule
   */
  constructor(analysis, { loops, guards, caches }) {
    this.analysis = analysis;
    this.loops = loops;
    this.guards = guards;
    this.bound = loops.filter(({ binding }) => binding);
    this.#checkLoops();
    /** With nothing bound, each thread takes one iteration of these. */
    this.spread = this.bound.length > 0 ? [] : this.#independentLoops();
    this.serial = loops.filter((loop) => !loop.binding && !this.spread.includes(loop));
    for (const cache of caches) this.#addCache(cache);
    this.unrolled = new Set([
      ...loops.filter(({ isUnrolled }) => isUnrolled),
      ...this.registerTiles.flatMap((tile) => tile.loops),
    ]);

    const [grid, block] = ['blockIdx', 'threadIdx'].map((name) =>
      [...'xyz'].map(
        (axis) => loops.find(({ binding }) => binding === `${name}.${axis}`)?.extent ?? 1,
      ),
    );
    if (this.bound.length === 0) {
      block[0] = Math.max(Math.min(countOf(this.spread), DEFAULT_BLOCK), 1);
      grid[0] = Math.ceil(countOf(this.spread) / block[0]);
    }
    if (analysis.extents.includes(0)) {
      grid.fill(0);
      block.fill(1);
    }
    this.config = { grid, block };
    this.threads = block[0] * block[1] * block[2];
    this.#checkLimits();
  }

  /**
   * The serial loops inside which a cache is filled.
   * @param {Cache} cache
   */
  depthOf({ at }) {
    return at ? this.serial.indexOf(at) + 1 : 0;
  }

  #checkLoops() {
    const { reducedInto, touches } = this.analysis;
    for (const { name, axis, stride, extent, binding, isVectorized } of this.loops) {
      const array = reducedInto[axis];
      if (binding && array && extent > 1) {
        throw refusal(
          `'${name}' is a reduction into '${array.name}', so on ${binding} its iterations would race`,
        );
      }
      if (
        isVectorized &&
        !touches.some(({ affine }) => affine && affine.steps[axis] * stride === 1)
      ) {
        throw refusal(
          `'${name}' steps through no array one element at a time, so it has nothing to vectorize`,
        );
      }
    }
  }

  /** The last moves least in the result, so that neighbouring threads write neighbouring elements. */
  #independentLoops() {
    const { reducedInto, touches } = this.analysis;
    const steps = touches.find(({ stored }) => stored)?.affine?.steps ?? [];
    const distance = (/** @type {Loop} */ { axis, stride }) => Math.abs(steps[axis] * stride);
    return this.loops
      .filter(({ axis, isUnrolled }) => !reducedInto[axis] && !isUnrolled)
      .sort((a, b) => distance(b) - distance(a));
  }

  /** @param {Cache} cache */
  #addCache(cache) {
    const { program, touches: all, isSafe } = this.analysis;
    const array = program.parameters[cache.parameter];
    if (!('dtype' in array)) throw refusal(`'${array.name}' is no array, so it cannot be cached`);
    const touches = all.flatMap(({ access, affine, stored }) => {
      if (access.array !== array) return [];
      if (!affine)
        throw refusal(
          `'${array.name}' has an index that is not a sum of loops times constants, so it cannot be cached`,
        );
      if (!cache.isShared && !isSafe(access))
        throw refusal(
          `'${array.name}' has an index that may be out of bounds, so registers cannot hold it`,
        );
      return [{ affine, stored }];
    });
    const inner = this.serial.slice(this.depthOf(cache));

    if (!cache.isShared) {
      for (const group of groupsOf(touches, ({ affine }) => `${affine.steps} ${affine.offset}`)) {
        const { affine } = group[0];
        const loops = inner.filter(({ axis }) => affine.steps[axis] !== 0);
        this.registerTiles.push({
          name: `${array.name}Own`,
          array,
          cache,
          affine,
          loops,
          isWritten: group.some(({ stored }) => stored),
        });
      }
      return;
    }
    const threads = this.bound.filter(({ binding }) => binding?.startsWith('threadIdx'));
    if (array.isWritten)
      throw refusal(`'${array.name}' is written, so it can be cached only in registers`);
    if (threads.length === 0)
      throw refusal('shared memory needs a loop that is bound to threadIdx');
    if (cache.doubleBuffer && this.depthOf(cache) === 0)
      throw refusal('a double buffer needs at: a loop that is not bound');
    for (const group of groupsOf(touches, ({ affine }) => `${affine.steps}`)) {
      this.sharedTiles.push(
        new SharedTile(
          array,
          cache,
          group.map(({ affine }) => affine),
          [...threads, ...inner],
        ),
      );
    }
  }

  #checkLimits() {
    const { grid, block } = this.config;
    [...'xyz'].forEach((axis, i) => {
      checkLimit(`blocks along ${axis}`, grid[i], LIMITS.blockIdx[i]);
      checkLimit(`threads along ${axis}`, block[i], LIMITS.threadIdx[i]);
    });
    checkLimit('threads in a block', this.threads, LIMITS.threads);
    checkLimit(
      'bytes of shared memory',
      this.sharedTiles.reduce((sum, { bytes }) => sum + bytes, 0),
      LIMITS.sharedBytes,
    );
    const registerBytes = this.registerTiles.reduce(
      (sum, { loops, array }) => sum + countOf(loops) * array.dtype.bytes,
      0,
    );
    checkLimit('bytes of registers', registerBytes, LIMITS.registerBytes);
    checkLimit('unrolled copies of the body', countOf([...this.unrolled]), MOST_UNROLLED);
  }
}

exports.Plan = Plan;
