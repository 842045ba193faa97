'use strict';

// Rewrites a trace's nodes into fewer that give the same results.

const { joinCopies } = require('../nodes/copies');
const { MapNode } = require('../nodes/map');
const { NormalizeNode } = require('../nodes/normalize');
const { LayerNode } = require('../nodes/layer');
const { Dataflow } = require('./dataflow');
const { partsOf, substitute } = require('./expression');
const { coincide, mayOverlap } = require('./overlaps');
const { Region } = require('./region');

/** @import { Operation } from './expression' */
/** @import { Node } from './node' */
/** @import { Paced } from '../../../internal' */

/** Beyond these, a kernel would run short of registers, or take long to compile. */
const [MAX_LEAVES, MAX_OPERATIONS] = [12, 96];
/** Functions that are not worth computing again for each element that a value is broadcast to. */
const COSTLY =
  /^(Pow|Exp|Log(?!ical)|Erf|Sigmoid|Gelu|FloorDivide|Remainder|Hypot|A?(sin|cos|tan))/i;

/** @param {Region} region */
const bytesOf = ({ shape, strides, type }) =>
  shape.reduce((bytes, size, axis) => (strides[axis] === 0 ? bytes : bytes * size), type.bytes);

/**
 * Whether a node's outputs leave its inputs intact for as long as it needs them.
 * @type {(node: Node, leaves: Region[], outputs: Region[]) => boolean}
 */
const isSafe = (node, leaves, outputs) =>
  outputs.every(
    (out) =>
      node.inputs.every((input) => !mayOverlap(input, out)) &&
      leaves.every((leaf) => !mayOverlap(leaf, out) || (node.worksInPlace && coincide(leaf, out))),
  );

/**
 * Lets a product or a convolution do the bias, the residual and the activation that follow it.
 * @type {(flow: Dataflow, node: LayerNode) => void}
 */
function absorbEpilogue(flow, node) {
  for (;;) {
    const [{ variable }] = node.outputs;
    const next = flow.soleReader(variable);
    if (!(next instanceof MapNode) || !flow.isWrittenOnce(variable) || !flow.definesOutput(next))
      return;
    const others = next.leaves.filter((leaf) => leaf.variable !== variable);
    if (flow.isWrittenBetween(others, node, next)) return;
    // A sum that only formulas read costs nothing there, unless this node can do those too.
    const readers = flow.readersOf(next.outputs[0].variable);
    const isFree =
      readers.length > 0 &&
      readers.every(({ formula }) => formula && !node.activations?.includes(formula.name));
    if (!flow.change(node, () => node.absorb(next, !isFree))) return;
    flow.remove(next);
  }
}

/**
 * A reader's formula, with a map's formula in place of each use of that map's output.
 * @type {(flow: Dataflow, map: MapNode, reader: Node) => Operation | undefined}
 */
function formulaWith(flow, map, reader) {
  const [{ variable, type: stored }] = map.outputs;
  if (!reader.formula || reader.inputs.some((input) => input.variable === variable))
    return undefined;
  if (flow.isWrittenBetween(map.leaves, map, reader)) return undefined;
  const views = reader.leaves.filter((leaf) => leaf.variable === variable);
  const isReachable = (/** @type {Region} */ view) =>
    view.length > 0 && map.leaves.every((leaf) => leaf.seenThrough(view));
  if (!views.every(isReachable)) return undefined;

  const values = views.map((view) => {
    const value = substitute(
      /** @type {Operation} */ (map.formula),
      (leaf) => /** @type {Region} */ (leaf.seenThrough(view)),
    );
    return value.on(value.inputs, stored);
  });
  const formula = substitute(
    reader.formula,
    (leaf) => values[views.findIndex((view) => view.isSameAs(leaf))] ?? leaf,
  );
  const { regions, operations } = partsOf(formula);
  if (regions.length > MAX_LEAVES || operations.length > MAX_OPERATIONS) return undefined;
  return isSafe(reader, regions, reader.outputs) ? formula : undefined;
}

/**
 * Whether computing a map's values again for each use is better than storing them.
 * @type {(map: MapNode, readers: Node[]) => boolean}
 */
function isWorthInlining(map, readers) {
  const [out] = map.outputs;
  const uses = readers.flatMap(({ leaves }) =>
    leaves.filter((leaf) => leaf.variable === out.variable),
  );
  const computed = uses.reduce((sum, { length }) => sum + length, 0);
  if (computed <= out.length) return true;
  const { operations } = partsOf(/** @type {Operation} */ (map.formula));
  const isCostly = operations.some(({ name, custom }) => custom || COSTLY.test(name));
  if (isCostly && computed > 2 * out.length) return false;
  const read = map.leaves.reduce((sum, leaf) => sum + bytesOf(leaf), 0);
  return uses.length === 1 || read * (uses.length - 1) <= bytesOf(out) * Math.min(uses.length, 2);
}

/**
 * Moves a map into the formulas that read its output.
 * @type {(flow: Dataflow, map: MapNode) => void}
 */
function inline(flow, map) {
  if (!flow.definesOutput(map)) return;
  const [{ variable }] = map.outputs;
  const readers = flow.readersOf(variable);
  if (variable.isTemporary && isWorthInlining(map, readers)) {
    const formulas = readers.map((reader) => formulaWith(flow, map, reader));
    if (formulas.every((formula) => formula !== undefined)) {
      readers.forEach((reader, i) => flow.change(reader, () => reader.setFormula(formulas[i])));
      return flow.remove(map);
    }
  }
  // The values are needed elsewhere too, but a normalization can store them on its way.
  const [first] = readers;
  if (!(first instanceof NormalizeNode) || !first.canStoreInput(variable)) return;
  const formula = formulaWith(flow, map, first);
  if (!formula) return;
  flow.change(first, () => first.storeInput(formula));
  flow.remove(map);
}

/**
 * Where a temporary is only copied elsewhere, has it written there in the first place.
 * @type {(flow: Dataflow, copy: MapNode) => void}
 */
function redirect(flow, copy) {
  const { name, inputs } = /** @type {Operation} */ (copy.formula);
  const [[source], [target]] = [inputs, copy.outputs];
  if (name !== 'Same' || !(source instanceof Region) || source.type !== target.type) return;
  const { variable, strides } = source;
  const order = [...strides.keys()].sort((a, b) => strides[b] - strides[a]);
  if (flow.soleReader(variable) !== copy || !source.permute(order).isWhole) return;

  const writers = flow.writersOf(variable);
  const destination = target.permute(order);
  const moved = writers.map((writer) => {
    const outputs = writer.outputs.map((out) => {
      if (out.variable !== variable) return out;
      const region = destination.seenThrough(out);
      return region && (region.hasStridesOf(out) || writer.canWrite(region)) ? region : undefined;
    });
    if (!outputs.every((out) => out !== undefined) || writer.position > copy.position)
      return undefined;
    const isApart = writer.outputs.every(
      (out) => out.variable === variable || !mayOverlap(out, target),
    );
    return isApart && isSafe(writer, writer.leaves, outputs) ? outputs : undefined;
  });
  if (writers.length === 0 || !moved.every((outputs) => outputs !== undefined)) return;
  if (flow.isUsedBetween(target, writers[0], copy)) return;
  writers.forEach((writer, i) => flow.change(writer, () => (writer.outputs = moved[i])));
  flow.remove(copy);
}

/**
 * @param {Node[]} nodes
 * @returns {Paced<Node[]>}
 */
function* fuseNodes(nodes) {
  const isNeeded = (/** @type {Node} */ { outputs }) => !outputs[0].variable.isTemporary;
  if (nodes.length === 1 && isNeeded(nodes[0])) return nodes;

  const flow = new Dataflow(nodes);
  for (const node of flow.nodes.reverse()) if (flow.isDead(node)) flow.remove(node);
  for (const node of flow.nodes) if (node instanceof LayerNode) yield absorbEpilogue(flow, node);
  // From the last, so that a value's readers have already become one where they can.
  for (const node of flow.nodes.reverse()) if (node instanceof MapNode) yield inline(flow, node);
  for (const node of flow.nodes) if (node instanceof MapNode) yield redirect(flow, node);
  return joinCopies(flow.nodes);
}

exports.fuseNodes = fuseNodes;
