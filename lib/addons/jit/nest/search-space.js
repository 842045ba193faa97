'use strict';

// The schedules that tuning tries when it is given none. The likeliest come first.

/** @import { Analysis } from './analysis' */
/** @import { Step } from './schedule' */
/**
 * A block's threads, and the elements that each takes, along the result's rows and columns.
 * @typedef {{ threads: number[], each: number[], depth?: number, doubleBuffer?: boolean }} Choice
 */

const VECTOR = 4;

/**
 * Every way to take one value for each key.
 * @param {Readonly<Record<string, readonly unknown[]>>} grid
 * @returns {any[]}
 */
const combinations = (grid) =>
  Object.entries(grid).reduce(
    (all, [key, values]) =>
      all.flatMap((rest) => values.map((value) => ({ ...rest, [key]: value }))),
    [{}],
  );

/**
 * Spreads an axis over blocks and threads. A thread takes runs of neighbours, for wide loads, with
 * its other runs a whole row of threads further on, which keeps banks and cache lines fully used.
 * @param {string} name
 * @param {'x' | 'y'} axis
 * @param {number} threads
 * @param {number} each
 * @returns {{ steps: Step[], own: string[] }}
 */
function spreadOver(name, axis, threads, each) {
  const run = Math.min(each, VECTOR);
  const [group, thread, item] = ['Group', 'Thread', 'Item'].map((part) => `${name}.${part}`);
  return {
    steps: [
      ['split', name, threads * each, group],
      ['split', group, threads * run, thread],
      ['split', thread, run, item],
      ['bind', { [name]: `blockIdx.${axis}`, [thread]: `threadIdx.${axis}` }],
    ],
    own: [group, item],
  };
}

/**
 * @param {Analysis} analysis
 * @param {{ parallel: number[], reductions: number[] }} roles
 * @param {Choice} choice
 */
function stepsFor({ axes, extents, program, touches, isSafe }, { parallel, reductions }, choice) {
  const [column, row, layer] = parallel.map((axis) => axes[axis].name);
  const parts = [spreadOver(column, 'x', choice.threads[1], choice.each[1])];
  if (row) parts.unshift(spreadOver(row, 'y', choice.threads[0], choice.each[0]));
  const own = parts.flatMap((part) => part.own);
  /** @type {Step[]} */
  const steps = parts.flatMap((part) => part.steps);
  if (layer) steps.push(['bind', { [layer]: 'blockIdx.z' }]);

  const outermost = parallel.slice(3).map((axis) => axes[axis].name);
  const summed = reductions.map((axis) => axes[axis].name);
  const at = summed.at(-1);
  if (at) {
    steps.push(['split', at, choice.depth, `${at}.Step`]);
    own.unshift(`${at}.Step`);
  }
  steps.push(['reorder', ...outermost, ...summed, ...own], ['unroll', ...own]);
  const isPacked = touches.some(({ affine }) => affine?.steps[parallel[0]] === 1);
  if (isPacked && choice.each[1] >= VECTOR && extents[parallel[0]] >= VECTOR)
    steps.push(['vectorize', `${column}.Item`]);

  program.parameters.forEach((array, position) => {
    const uses = touches.filter(({ access }) => access.array === array);
    if (
      !at ||
      !('dtype' in array) ||
      uses.length === 0 ||
      !uses.every(({ access }) => isSafe(access))
    )
      return;
    const place = outermost.length > 0 ? { at: outermost.at(-1) } : {};
    const isSummedOver = uses.some(({ affine }) => reductions.some((axis) => affine?.steps[axis]));
    if (array.isWritten && !isSummedOver)
      steps.push(['cache', position, { in: 'registers', ...place }]);
    if (!array.isWritten && isSummedOver && choice.doubleBuffer !== undefined) {
      steps.push(['cache', position, { at, doubleBuffer: choice.doubleBuffer }]);
    }
  });
  return steps;
}

/** @type {(hasRows: boolean, hasReduction: boolean) => Choice[]} */
function choicesFor(hasRows, hasReduction) {
  if (hasRows && hasReduction) {
    return combinations({
      threads: [
        [16, 16],
        [8, 16],
      ],
      each: [
        [8, 8],
        [8, 4],
        [4, 4],
        [2, 2],
        [1, 1],
      ],
      depth: [8, 16],
      doubleBuffer: [true, false],
    });
  }
  if (hasRows)
    return combinations({
      threads: [
        [4, 64],
        [1, 256],
        [8, 32],
      ],
      each: [
        [4, 1],
        [4, 4],
        [1, 4],
        [2, 1],
        [2, 4],
        [1, 1],
      ],
    });
  const flat = {
    threads: [
      [1, 256],
      [1, 64],
    ],
    each: [
      [1, 1],
      [1, 4],
      [1, 8],
    ],
  };
  return combinations(
    hasReduction ? { ...flat, depth: [8, 32], doubleBuffer: [undefined, false] } : flat,
  );
}

/**
 * @param {Analysis} analysis
 * @returns {Step[][]}
 */
function defaultSchedules(analysis) {
  const { axes, reducedInto, touches } = analysis;
  const steps = touches.find(({ stored }) => stored)?.affine?.steps ?? [];
  const distance = (/** @type {number} */ axis) => Math.abs(steps[axis]) || Infinity;
  const parallel = [...axes.keys()]
    .filter((axis) => !reducedInto[axis])
    .sort((a, b) => distance(a) - distance(b));
  const reductions = [...axes.keys()].filter((axis) => reducedInto[axis]);
  if (parallel.length === 0) return [];
  return choicesFor(parallel.length > 1, reductions.length > 0).map((choice) =>
    stepsFor(analysis, { parallel, reductions }, choice),
  );
}

exports.combinations = combinations;
exports.defaultSchedules = defaultSchedules;
