'use strict';

// What console.log shows of a tensor. Its values are laid out as NumPy lays them out. Only those that
// are shown are read, by plain copies, so no kernel is compiled whatever the strides.

const { capturing, viewOf } = require('../../internal');
const { formatNumbers } = require('./number-format');
const { show, sizeOf } = require('./shapes');

/** @import { View } from '../../internal' */
/** @import { Layout } from './layout' */
/** @import { Shape } from './shapes' */
/** @import { State } from './tensor' */

/** A tensor with more elements is shortened to this many at each end of each axis. */
const [MOST_IN_FULL, EDGE] = [1000, 3];
/** All the edges of four axes. With more axes than that, the edges get thinner. */
const MOST_SHOWN = (2 * EDGE) ** 4;
const LINE_WIDTH = 75;
/** Reading across a gap of this size costs less than another copy does. */
const GAP_BYTES = 1024;

/**
 * How many elements to show at each end of an axis.
 * @param {Shape} shape
 */
function edgeFor(shape) {
  if (sizeOf(shape) <= MOST_IN_FULL) return Infinity;
  let edge = EDGE;
  while (sizeOf(shape.map((size) => Math.min(size, 2 * edge))) > MOST_SHOWN) edge--;
  return edge;
}

/**
 * Where the elements that are shown lie in the array, in C order.
 * @type {(layout: Layout, edge: number) => number[]}
 */
function offsetsShown({ shape, strides, offset }, edge) {
  let offsets = [offset];
  shape.forEach((size, axis) => {
    const length = Math.min(size, 2 * edge);
    const indices = Array.from({ length }, (_, i) => (i < edge ? i : size - (length - i)));
    offsets = offsets.flatMap((start) => indices.map((index) => start + index * strides[axis]));
  });
  return offsets;
}

/** @type {(view: View, offsets: number[]) => unknown[]} */
function readAt(view, offsets) {
  const sorted = offsets.toSorted((a, b) => a - b);
  const values = new Map();
  for (let first = 0, last = 0; last < sorted.length; last++) {
    const gap = (sorted[last + 1] ?? Infinity) - sorted[last];
    if (gap * view.type.bytes <= GAP_BYTES) continue;
    const start = sorted[first];
    const run = view.part(start, sorted[last] - start + 1).read();
    for (; first <= last; first++) values.set(sorted[first], run[sorted[first] - start]);
  }
  return offsets.map((offset) => values.get(offset));
}

/**
 * Joins the words of the last axis, on as many lines as they need.
 * @type {(words: string[], rank: number) => string}
 */
function wrapped(words, rank) {
  // A line starts with a bracket or a space for each axis, and may end with as many brackets.
  const room = LINE_WIDTH - 2 * rank;
  const lines = [words[0]];
  for (const word of words.slice(1)) {
    const longer = `${lines.at(-1)}, ${word}`;
    if (longer.length <= room) lines[lines.length - 1] = longer;
    else lines.push(word);
  }
  return lines.join(`,\n${' '.repeat(rank)}`);
}

/** @type {(words: string[], shape: Shape, edge: number) => string} */
function bracketed(words, shape, edge) {
  const rank = shape.length;
  let next = 0;
  /** @type {(axis: number) => string} */
  function write(axis) {
    if (axis === rank) return words[next++];
    const items = Array.from({ length: Math.min(shape[axis], 2 * edge) }, () => write(axis + 1));
    if (items.length < shape[axis]) items.splice(edge, 0, '...');
    if (axis === rank - 1) return `[${wrapped(items, rank)}]`;
    return `[${items.join(`,${'\n'.repeat(rank - 1 - axis)}${' '.repeat(axis + 1)}`)}]`;
  }
  return write(0);
}

/**
 * Its values, or why they cannot be shown.
 * @param {State} state
 */
function valuesOf({ contents, layout }) {
  if (!contents.array) return '<no values: it was made inside fuse()>';
  // Even a check of its range would become part of the graph.
  if (capturing.current)
    return capturing.current.refusal ? '<not read inside fuse()>' : '<not read during a capture>';
  const view = viewOf(contents.array);
  view.access(false);
  const failure = view.peekAtFailure();
  if (failure) return `<failed: ${failure.message}>`;
  if (layout.length === 0) return '[]';
  const edge = edgeFor(layout.shape);
  const words = formatNumbers(readAt(view, offsetsShown(layout, edge)), view.type);
  return bracketed(words, layout.shape, edge);
}

/**
 * @param {State} state
 * @param {boolean} isBrief whether to leave out the values
 */
function describeTensor(state, isBrief) {
  const { contents, layout } = state;
  const title = `Tensor(${contents.type.name}, ${show(layout.shape)}) on device ${contents.device}`;
  if (state.isDisposed || contents.disposed) return `${title} <disposed>`;
  if (isBrief) return title;
  try {
    const values = valuesOf(state);
    return `${title}${values.startsWith('[') && values.includes('\n') ? '\n' : ' '}${values}`;
  } catch (error) {
    return `${title} <unreadable: ${/** @type {Error} */ (error).message}>`;
  }
}

exports.describeTensor = describeTensor;
