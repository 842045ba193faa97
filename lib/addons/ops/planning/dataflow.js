'use strict';

// Which nodes of a trace read and write each variable, kept up to date while fusion changes them.

const { mayOverlap } = require('./overlaps');

/** @import { Node } from './node' */
/** @import { Region, Variable } from './region' */

/** @param {Set<Node> | undefined} nodes */
const inOrder = (nodes) => [...(nodes ?? [])].sort((a, b) => a.position - b.position);

class Dataflow {
  /** @type {(Node | undefined)[]} */
  #nodes;
  /** @type {Map<Variable, Set<Node>>} */
  #readers = new Map();
  /** @type {Map<Variable, Set<Node>>} */
  #writers = new Map();

  /** @param {Node[]} nodes */
  constructor(nodes) {
    this.#nodes = [...nodes];
    nodes.forEach((node, position) => {
      node.position = position;
      this.#list(node, true);
    });
  }

  /** Those that are left, in a new array. */
  get nodes() {
    return this.#nodes.filter((node) => node !== undefined);
  }

  /**
   * @param {Node} node
   * @param {boolean} isListed
   */
  #list(node, isListed) {
    /** @type {(lists: Map<Variable, Set<Node>>, regions: Region[]) => void} */
    function update(lists, regions) {
      for (const { variable } of regions) {
        if (isListed) lists.set(variable, (lists.get(variable) ?? new Set()).add(node));
        else lists.get(variable)?.delete(node);
      }
    }
    update(this.#readers, node.reads);
    update(this.#writers, node.outputs);
  }

  /**
   * @template T
   * @param {Node} node
   * @param {() => T} edit changes what the node reads or writes
   */
  change(node, edit) {
    this.#list(node, false);
    const result = edit();
    this.#list(node, true);
    return result;
  }

  /** @param {Node} node */
  remove(node) {
    this.#list(node, false);
    this.#nodes[node.position] = undefined;
  }

  /** @param {Variable} variable */
  readersOf(variable) {
    return inOrder(this.#readers.get(variable));
  }

  /** @param {Variable} variable */
  writersOf(variable) {
    return inOrder(this.#writers.get(variable));
  }

  /**
   * The one node that reads a temporary, if there is just one.
   * @param {Variable} variable
   */
  soleReader(variable) {
    const readers = this.readersOf(variable);
    return variable.isTemporary && readers.length === 1 ? readers[0] : undefined;
  }

  /** @param {Variable} variable */
  isWrittenOnce(variable) {
    return !variable.view && this.#writers.get(variable)?.size === 1;
  }

  /**
   * Whether a node writes all of a new variable, and no other node writes any of it.
   * @param {Node} node
   */
  definesOutput({ outputs: [out] }) {
    return out.isWhole && this.isWrittenOnce(out.variable);
  }

  /** @param {Node} node */
  isDead({ outputs }) {
    return outputs.every(
      ({ variable }) => variable.isTemporary && !this.#readers.get(variable)?.size,
    );
  }

  /**
   * @param {Node} from
   * @param {Node} to
   * @param {(node: Node) => boolean} test
   */
  #someBetween(from, to, test) {
    for (let position = from.position + 1; position < to.position; position++) {
      const node = this.#nodes[position];
      if (node && test(node)) return true;
    }
    return false;
  }

  /** @type {(regions: Region[], from: Node, to: Node) => boolean} */
  isWrittenBetween(regions, from, to) {
    return this.#someBetween(from, to, ({ outputs }) =>
      outputs.some((out) => regions.some((region) => mayOverlap(out, region))),
    );
  }

  /** @type {(region: Region, from: Node, to: Node) => boolean} */
  isUsedBetween(region, from, to) {
    return this.#someBetween(from, to, ({ reads, outputs }) =>
      [...reads, ...outputs].some((other) => mayOverlap(region, other)),
    );
  }
}

exports.Dataflow = Dataflow;
