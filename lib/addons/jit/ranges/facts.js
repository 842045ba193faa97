'use strict';

// What is known of each variable at one point of a program. A branch is undone rather than given a
// copy, so it costs only as much as it changes.

/** @import { Expression, Range, Variable } from '../ir' */
/** @typedef {{ ranges: Map<Variable, Range>, isReached: boolean }} Branch what it changed, and whether it ends normally */

class Facts {
  /** Whether running can get to this point. */
  isReached = true;
  /** @type {Map<Variable, Range | undefined>} */
  #ranges;
  /** @type {[Variable, Range | undefined][]} */
  #undo = [];
  #clock = 0;
  /** @type {Map<Variable, number>} */
  #assignedAt = new Map();
  /** @type {Map<Variable, { value: Expression, time: number }>} */
  #definitions = new Map();

  /** @param {Map<Variable, Range>} given */
  constructor(given) {
    this.#ranges = new Map(given);
  }

  /** @param {Variable} variable */
  get(variable) {
    return this.#ranges.get(variable);
  }

  /**
   * Notes more of the value that a variable already has.
   * @param {Variable} variable
   * @param {Range} range
   */
  learn(variable, range) {
    this.#undo.push([variable, this.#ranges.get(variable)]);
    this.#ranges.set(variable, range);
  }

  /**
   * Notes that a variable may have a new value.
   * @param {Variable} variable
   * @param {Range} range
   * @param {Expression} [value] if it keeps that for good
   */
  assign(variable, range, value) {
    this.#assignedAt.set(variable, ++this.#clock);
    if (value) this.#definitions.set(variable, { value, time: this.#clock });
    this.learn(variable, range);
  }

  /**
   * What a variable that is never assigned was made from, and when.
   * @param {Variable} variable
   */
  definitionOf(variable) {
    return this.#definitions.get(variable);
  }

  /**
   * @param {Variable} variable
   * @param {number} time
   */
  isUnchangedSince(variable, time) {
    return (this.#assignedAt.get(variable) ?? 0) < time;
  }

  /**
   * Follows a branch, and then forgets what it taught.
   * @param {() => void} fn
   * @returns {Branch}
   */
  branch(fn) {
    const [start, wasReached] = [this.#undo.length, this.isReached];
    fn();
    /** @type {Branch} */
    const branch = { ranges: new Map(), isReached: this.isReached };
    for (const [variable, earlier] of this.#undo.splice(start).reverse()) {
      const range = this.#ranges.get(variable);
      if (range && !branch.ranges.has(variable)) branch.ranges.set(variable, range);
      this.#ranges.set(variable, earlier);
    }
    this.isReached = wasReached;
    return branch;
  }
}

exports.Facts = Facts;
