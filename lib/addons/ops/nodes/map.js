'use strict';

// Stores a formula's value for each element, by one of the kernels in kernels/map.cu.

const { TRANSPOSE_TILE } = require('../constants');
const { apply } = require('../planning/expression');
const { Node } = require('../planning/node');
const { blocksFor } = require('../planning/program');
const { mergeAxes, sizeOf } = require('../shapes');
const { cName, widened } = require('../types');
const {
  PACKS_FROM,
  axesStruct,
  inPacks,
  lineStruct,
  packWidth,
  repeatedAlong,
  unitAxis,
} = require('./axes');
const { writeFormula } = require('./formula');

/** @import { Operation } from '../planning/expression' */
/** @import { Program } from '../planning/program' */
/** @import { Region } from '../planning/region' */
/** @import { Axis } from './axes' */

/** With shorter sides, most of a transposing tile's threads would have nothing to do. */
const LEAST_TRANSPOSED_SIDE = 16;
/** From this many packs on, a thread takes several, as long as a warp's loads stay contiguous. */
const [ROUNDS_FROM, WARP] = [2 ** 19, 32];
/** With more inputs, as many rounds would not fit in a thread's registers. */
const FEW_LEAVES = 6;
/** A line's last run may overlap the one before it by this share of the line. */
const MAX_OVERLAP = 0.25;

/** @param {Axis} axis */
const isFlatAlong = ({ steps }) => steps.every((step) => step === 0 || step === 1);
/** @param {Axis} axis */
const standStillAlong = ({ steps }) => steps.map((step) => step === 0);

/** @type {(packs: number, most: number) => number} how many of a line's packs a thread takes */
function roundsFor(packs, most) {
  const run = most * WARP;
  const fits = packs >= run && Math.ceil(packs / run) * run <= (1 + MAX_OVERLAP) * packs;
  return fits || most === 1 ? most : roundsFor(packs, most / 2);
}

/**
 * The axis along which the inputs are contiguous, if reading along it saves more than it costs.
 * @type {(leaves: Region[], axes: Axis[]) => Axis | undefined}
 */
function axisToRead(leaves, [written, ...others]) {
  /** @param {Axis} axis */
  const scattered = ({ steps }) =>
    leaves.reduce((sum, { type }, n) => sum + (Math.abs(steps[n]) > 1 ? type.bytes : 0), 0);
  if (written.size < LEAST_TRANSPOSED_SIDE || scattered(written) === 0) return undefined;
  return others.find(
    (axis) =>
      axis.size >= LEAST_TRANSPOSED_SIDE &&
      leaves.some((_, n) => axis.steps[n] === 1) &&
      scattered(axis) < scattered(written),
  );
}

class MapNode extends Node {
  /** @override */
  worksInPlace = true;
  /** @override */
  canWrite = () => true;

  /**
   * @param {Operation} formula whose regions have the shape of `out`
   * @param {Region} out
   */
  constructor(formula, out) {
    super('map', [], [out]);
    this.setFormula(formula);
  }

  /**
   * @override
   * @param {Program} program
   */
  lower(program) {
    const [out] = this.outputs;
    const operands = [...this.leaves, out];
    // In the result's own order, so that neighbouring threads write neighbouring elements.
    const order = [...out.shape.keys()].sort(
      (a, b) => Math.abs(out.strides[b]) - Math.abs(out.strides[a]),
    );
    const axes = mergeAxes(
      order.map((axis) => out.shape[axis]),
      operands.map(({ strides }) => order.map((axis) => strides[axis])),
    );
    const [inner = unitAxis(operands.length), ...outer] = axes;

    /** @type {(instance: string, grid: number, isRepeated: boolean[], args: (number | number[])[]) => void} */
    const launch = (instance, grid, isRepeated, args) => {
      const { appendix, members } = writeFormula(
        /** @type {Operation} */ (this.formula),
        isRepeated,
      );
      program.launch('map', `${instance}Formula, ${cName(out.type)}>`, { grid, appendix }, [
        members,
        out,
        ...args,
      ]);
    };

    if (outer.length === 0 && isFlatAlong(inner)) {
      const along = out.length === 1 ? { size: 1, steps: operands.map(() => 1) } : inner;
      const width = packWidth(operands, along, [], true);
      const isRepeated = standStillAlong(along);
      return launch(`map_packed<${width}, `, blocksFor(out.length / width), isRepeated, [
        out.length,
      ]);
    }

    const read = out.length >= PACKS_FROM && axisToRead(this.leaves, axes);
    if (read) {
      const others = outer.filter((axis) => axis !== read);
      const tiles = [read, inner].map(({ size }) => Math.ceil(size / TRANSPOSE_TILE));
      return launch(
        'map_transposed<',
        sizeOf([...tiles, ...others.map(({ size }) => size)]),
        [],
        [lineStruct(read), lineStruct(inner), axesStruct(others, operands.length)],
      );
    }

    const width = out.length >= PACKS_FROM ? packWidth(operands, inner, outer) : 1;
    const line = inPacks(inner, width);
    const most = width > 1 ? 2 : this.leaves.length <= FEW_LEAVES ? 8 : 4;
    const rounds = out.length / width >= ROUNDS_FROM ? roundsFor(line.size, most) : 1;
    const threadsAlong = rounds > 1 ? Math.ceil(line.size / (rounds * WARP)) * WARP : line.size;
    const threads = (out.length / inner.size) * threadsAlong;
    const isFlat = rounds > 1 && isFlatAlong(inner);
    launch(
      `map_strided<${width}, ${rounds}, ${isFlat}, `,
      blocksFor(threads),
      isFlat ? standStillAlong(inner) : repeatedAlong(inner, width),
      [threads, threadsAlong, lineStruct(line), axesStruct(outer, operands.length)],
    );
  }
}

/**
 * For other nodes, which need a step of this kind among their own.
 * @type {(program: Program, out: Region, value: Region | number) => Region}
 */
function storeInto(program, out, value) {
  const type = widened(typeof value === 'number' ? out.type : value.type);
  if (out.length > 0) new MapNode(apply('Same', type, value), out).lower(program);
  return out;
}

exports.MapNode = MapNode;
exports.storeInto = storeInto;
