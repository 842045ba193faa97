'use strict';

const { partsOf } = require('./expression');

/** @import { Operation } from './expression' */
/** @import { Program } from './program' */
/** @import { Region } from './region' */

/**
 * One piece of a trace's work. Fusion may change what it reads and writes, so it chooses its kernels
 * only afterwards, in `lower`.
 */
class Node {
  /** Where it stands in its trace. */
  position = 0;
  /**
   * An expression that it takes as input, into which others can be put.
   * @type {Operation | undefined}
   */
  formula = undefined;
  /**
   * The formula's regions.
   * @type {Region[]}
   */
  leaves = [];
  /** Whether it reads each element of its formula before it writes that element of its output. */
  worksInPlace = false;

  /**
   * @param {string} name
   * @param {Region[]} inputs beside its formula's
   * @param {Region[]} outputs
   * @param {(program: Program, outputs: Region[], inputs: Region[]) => void} [lower]
   */
  constructor(name, inputs, outputs, lower) {
    this.name = name;
    this.inputs = inputs;
    this.outputs = outputs;
    this.emit = lower;
  }

  get reads() {
    return [...this.leaves, ...this.inputs];
  }

  /** @param {Operation} formula whose regions all have one shape */
  setFormula(formula) {
    this.formula = formula;
    this.leaves = partsOf(formula).regions;
  }

  /**
   * Whether an output can go to a region whose strides are not those that it was made with.
   * @type {(region: Region) => boolean}
   */
  canWrite = () => false;

  /** @param {Program} program */
  lower(program) {
    this.emit?.(program, this.outputs, this.inputs);
  }

  describe() {
    const names = this.formula ? partsOf(this.formula).operations.map(({ name }) => name) : [];
    const steps = names.filter((name) => name !== 'Same').join(', ');
    return `${this.name}${steps && ` of ${steps}`} to ${this.outputs.join(' and ')}`;
  }
}

exports.Node = Node;
