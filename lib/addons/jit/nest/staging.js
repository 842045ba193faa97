'use strict';

// Writes the C with which a block's threads fill a tile in shared memory.

const { braced } = require('../emitting/statements');
const { digitsOf, reach, sumText, termsOf } = require('./sum');

/** @import { BodyWriter } from './body-writer' */
/** @import { SharedTile } from './tile' */

const MOST_UNROLLED_ROUNDS = 32;

class Staging {
  #writer;
  #tile;
  #rounds;
  #outer;

  /**
   * @param {BodyWriter} writer
   * @param {SharedTile} tile
   */
  constructor(writer, tile) {
    this.#writer = writer;
    this.#tile = tile;
    this.#rounds = Math.ceil(tile.count / writer.plan.threads);
    this.#outer = termsOf(
      tile.reads[0],
      writer.plan.loops.filter((loop) => !tile.inner.includes(loop)),
    );
    this.cache = tile.cache;
    this.name = writer.names.of(tile);
  }

  declaration() {
    const { array, length } = this.#tile;
    return `__shared__ __align__(16) ${array.dtype.cName} ${this.name}${this.cache.doubleBuffer ? '[2]' : ''}[${length}];`;
  }

  /**
   * Runs a statement for each element that falls to this thread.
   * @param {string} statement it may use `from`, `to` and `round`
   * @param {'present' | 'first' | 'next'} iteration of the loop that the tile is cached at
   */
  #forEach(statement, iteration) {
    const { plan, indexType } = this.#writer;
    const { sides, corner, count, array } = this.#tile;
    const digits = digitsOf('item', sides).map((digit) => `${indexType}(${digit})`);
    const ahead = this.#outer.find(([loop]) => loop === this.cache.at)?.[1] ?? 0;
    const terms = this.#outer.filter(([loop]) => iteration !== 'first' || loop !== this.cache.at);
    const base = this.#writer.sum(terms, corner + (iteration === 'next' ? ahead : 0));

    const [least, most] = [Math.min, Math.max].map(
      (pick) =>
        corner +
        reach(this.#outer, pick) +
        sides.reduce((sum, { step, extent }) => sum + pick(step * (extent - 1), 0), 0),
    );
    const tests = [
      count % plan.threads > 0 && `item < ${count}`,
      least < 0 && 'from >= 0',
      most >= (array.length ?? 0) && `from < ${array.length}`,
    ].filter(Boolean);
    return [
      ...(this.#rounds <= MOST_UNROLLED_ROUNDS ? ['#pragma unroll'] : []),
      ...braced(`for (int round = 0; round < ${this.#rounds}; round++)`, [
        `const unsigned item = round * ${plan.threads} + thread;`,
        `const ${indexType} from = ${sumText([[base, 1], ...sides.map(({ step }, i) => /** @type {[string, number]} */ ([digits[i], step]))])};`,
        `const int to = ${sumText(sides.map(({ stride }, i) => [digits[i], stride]))};`,
        `${tests.length > 0 ? `if (${tests.join(' && ')}) ` : ''}${statement}`,
      ]),
    ];
  }

  get #source() {
    return `${this.#writer.names.of(this.#tile.array)}[from]`;
  }

  /** Fills the tile, or the first half of a double buffer. */
  fill() {
    const { doubleBuffer } = this.cache;
    return this.#forEach(
      `${this.name}${doubleBuffer ? '[0]' : ''}[to] = ${this.#source};`,
      doubleBuffer ? 'first' : 'present',
    );
  }

  /** The next tile waits in registers, so that its loads are under way during the work on this one. */
  aroundWork() {
    const { at } = this.cache;
    if (!at) throw new Error('A double buffer has a loop');
    const next = `${this.#writer.names.of(at)} + 1`;
    const ifMore = (/** @type {string[]} */ lines) => braced(`if (${next} < ${at.extent})`, lines);
    const held = `${this.name}next`;
    return {
      before: [
        `${this.#tile.array.dtype.cName} ${held}[${this.#rounds}];`,
        ...ifMore(this.#forEach(`${held}[round] = ${this.#source};`, 'next')),
      ],
      after: ifMore(this.#forEach(`${this.name}[(${next}) & 1][to] = ${held}[round];`, 'next')),
    };
  }
}

exports.Staging = Staging;
