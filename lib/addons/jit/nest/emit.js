'use strict';

// Writes a plan as a CUDA kernel.

const { assemble } = require('../emitting/kernel');
const { braced } = require('../emitting/statements');
const { BodyWriter } = require('./body-writer');
const { Staging } = require('./staging');
const { countOf, digitsOf } = require('./sum');

/** @import { Plan, RegisterTile } from './plan' */
/** @import { Guard, Loop } from './schedule' */

const BARRIER = '__syncthreads();';
const VECTOR_BYTES = 16;

class NestWriter extends BodyWriter {
  /** @param {Plan} plan */
  constructor(plan) {
    super(plan);
    // The arrays and loops get the plain names.
    for (const named of [...plan.analysis.program.parameters, ...plan.loops]) this.names.of(named);
    this.stagings = plan.sharedTiles.map((tile) => new Staging(this, tile));
  }

  /**
   * @param {Loop[]} loops
   * @param {string[]} lines
   */
  #nested(loops, lines) {
    return loops.reduceRight((inside, loop) => {
      const name = this.names.of(loop);
      const head = `for (${this.indexType} ${name} = 0; ${name} < ${loop.extent}; ${name}++)`;
      return [...(this.plan.unrolled.has(loop) ? ['#pragma unroll'] : []), ...braced(head, inside)];
    }, lines);
  }

  /**
   * @param {Guard[]} guards
   * @param {string[]} lines
   */
  #guarded(guards, lines) {
    return guards.length > 0 ? braced(`if (${this.condition(guards)})`, lines) : lines;
  }

  /**
   * Unrolled loops get a version with no guards, for all but the tiles at the edges.
   * @param {Loop[]} loops
   * @param {Guard[]} guards
   * @param {() => string[]} write
   */
  #versions(loops, guards, write) {
    const careful = () => this.#nested(loops, this.#guarded(guards, write()));
    if (guards.length === 0 || loops.length === 0) return careful();
    const quick = braced(`if (${this.condition(guards, loops)})`, this.#nested(loops, write()));
    return [...quick.slice(0, -1), ...braced('} else', careful())];
  }

  /**
   * @param {RegisterTile} tile
   * @param {boolean} isLoad
   */
  #moveRegisters(tile, isLoad) {
    const guards = this.plan.guards.filter(({ loops }) => tile.affine.steps[loops[0].axis] !== 0);
    const sides = [this.register(tile), this.inArray(tile)];
    const line = `${(isLoad ? sides : sides.reverse()).join(' = ')};`;
    return this.#versions(tile.loops, guards, () => [line]);
  }

  /** @param {number} depth */
  #cachedAt(depth) {
    /** @param {{ cache: import('./schedule').Cache }} tile */
    const isHere = ({ cache }) => this.plan.depthOf(cache) === depth;
    const stagings = this.stagings.filter(isHere);
    return {
      single: stagings.filter(({ cache }) => !cache.doubleBuffer),
      double: stagings.filter(({ cache }) => cache.doubleBuffer),
      registers: this.plan.registerTiles.filter(isHere),
    };
  }

  /**
   * What runs inside that many of the serial loops.
   * @param {number} depth
   * @returns {string[]}
   */
  level(depth) {
    const { single, double, registers } = this.#cachedAt(depth);
    const ahead = double.map((staging) => staging.aroundWork());
    const fills = single.flatMap((staging) => staging.fill());
    return [
      ...(single.length > 0 ? [...(depth > 0 ? [BARRIER] : []), ...fills, BARRIER] : []),
      ...ahead.flatMap(({ before }) => before),
      ...registers.flatMap((tile) => [
        `${tile.array.dtype.cName} ${this.names.of(tile)}[${countOf(tile.loops)}];`,
        ...this.#moveRegisters(tile, true),
      ]),
      ...this.#loopsFrom(depth),
      ...registers.flatMap((tile) => (tile.isWritten ? this.#moveRegisters(tile, false) : [])),
      ...(double.length > 0 ? [...ahead.flatMap(({ after }) => after), BARRIER] : []),
    ];
  }

  /** @param {number} depth */
  #loopsFrom(depth) {
    const { plan } = this;
    const rest = plan.serial.slice(depth);
    const hasCacheWithin = [...plan.sharedTiles, ...plan.registerTiles].some(
      ({ cache }) => plan.depthOf(cache) > depth,
    );
    if (!hasCacheWithin && rest.every((loop) => plan.unrolled.has(loop))) {
      return this.#versions(rest, plan.guards, () => this.body());
    }
    const firstFills = this.#cachedAt(depth + 1).double.flatMap((staging) => staging.fill());
    return [
      ...firstFills,
      ...(firstFills.length > 0 ? [BARRIER] : []),
      ...this.#nested([rest[0]], this.level(depth + 1)),
    ];
  }

  /** Gives the loops that run in parallel their values. */
  positions() {
    const { bound, spread, config, threads } = this.plan;
    const declare = (/** @type {Loop} */ loop, /** @type {unknown} */ value) =>
      `const ${this.indexType} ${this.names.of(loop)} = ${value};`;
    if (bound.length === 0) {
      const type = countOf(spread) < 2 ** 31 ? 'unsigned' : 'Int';
      const digits = digitsOf(
        'thread',
        spread.map(({ extent }) => ({ extent: extent || 1 })),
      );
      return [
        `const ${type} thread = ${type}(blockIdx.x) * ${threads} + threadIdx.x;`,
        `if (thread >= ${countOf(spread)}) return;`,
        ...spread.map((loop, i) => declare(loop, digits[i])),
      ];
    }
    const [x, y, z] = config.block;
    return [
      `__builtin_assume(threadIdx.x < ${x} && threadIdx.y < ${y} && threadIdx.z < ${z});`,
      ...bound.map((loop) => declare(loop, loop.binding)),
      ...(this.stagings.length > 0
        ? [`const unsigned thread = threadIdx.x + ${x} * (threadIdx.y + ${y} * threadIdx.z);`]
        : []),
      ...this.stagings.map((staging) => staging.declaration()),
    ];
  }
}

/**
 * @param {Plan} plan
 * @param {boolean[]} aligned for each parameter, whether it is an array that wide loads may read
 */
function emitNest(plan, aligned) {
  const writer = new NestWriter(plan);
  const { program, extents } = plan.analysis;
  // No array that is written overlaps another: each launch checks.
  const parameters = program.parameters.map((parameter) =>
    writer.parameter(parameter, '__restrict__ '),
  );
  const hints = program.parameters
    .filter((_, i) => aligned[i])
    .map((array) => writer.names.of(array))
    .map(
      (name) => `${name} = (decltype(+${name}))__builtin_assume_aligned(${name}, ${VECTOR_BYTES});`,
    );
  const body = extents.includes(0) ? [] : [...hints, ...writer.positions(), ...writer.level(0)];
  return assemble(writer, program, {
    name: 'nest',
    parameters,
    body,
    attributes: `__launch_bounds__(${plan.threads}) `,
  });
}

exports.VECTOR_BYTES = VECTOR_BYTES;
exports.emitNest = emitNest;
