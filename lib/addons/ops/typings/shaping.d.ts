import type { Along, Options, Promoted, Same, Shape, TensorLike } from './common.js';

/** One axis or several. A negative one counts from the last. */
export type Axes = number | readonly number[];

/** The same elements in another shape: a view if the strides allow it, and otherwise a copy. */
export function reshape<X extends TensorLike>(
  x: X,
  shape: Shape,
  options?: { copy?: boolean },
): Same<X>;
/** A view with the axes in this order, or by default reversed. */
export function permuteDims<X extends TensorLike>(x: X, order?: Shape): Same<X>;
/** A view with some axes moved, and the others in their order. */
export function moveaxis<X extends TensorLike>(x: X, source: Axes, destination: Axes): Same<X>;
/** A view with the last two axes swapped. */
export function matrixTranspose<X extends TensorLike>(x: X): Same<X>;
/** A view with new axes of size 1, by default a first one. */
export function expandDims<X extends TensorLike>(x: X, axis?: Axes | { axis?: Axes }): Same<X>;
/** A view without these axes of size 1, or by default without any. */
export function squeeze<X extends TensorLike>(x: X, axis?: Axes | { axis?: Axes }): Same<X>;
/** A view that runs backwards along some axes, by default all. */
export function flip<X extends TensorLike>(x: X, options?: { axis?: Axes }): Same<X>;
/** A view of each slice along an axis, by default the first. */
export function unstack<X extends TensorLike>(x: X, options?: Along): Same<X>[];
/** Views that spread lines over a grid. With `'xy'`, the default, the first two axes are swapped. */
export function meshgrid<X extends TensorLike>(
  ...lines: X[] | [...X[], { indexing?: 'xy' | 'ij' }]
): Same<X>[];
/** A view that repeats x along new axes, and along those of size 1. */
export function broadcastTo<X extends TensorLike>(x: X, shape: Shape): Same<X>;
/** Views of tensors, in the shape to which they broadcast together. */
export function broadcastArrays<List extends TensorLike[]>(
  ...tensors: List
): { [I in keyof List]: Same<List[I]> };
/** The shape to which these broadcast together. */
export function broadcastShapes(...shapes: Shape[]): number[];
/** Joins tensors, by default along the first axis. An axis of null flattens them first. */
export function concat<X extends TensorLike>(
  tensors: readonly X[],
  options?: Options & { axis?: number | null },
): Promoted<X>;
/** Joins tensors of one shape along a new axis, by default the first. */
export function stack<X extends TensorLike>(
  tensors: readonly X[],
  options?: Options & Along,
): Promoted<X>;
/** Surrounds x with `value`, by default 0. `widths` has `[before, after]` for each axis. */
export function pad<X extends TensorLike>(
  x: X,
  widths: readonly Shape[],
  options?: Options & { value?: number | bigint },
): Same<X>;
/** Repeats the whole of x along each of its last axes. */
export function tile<X extends TensorLike>(x: X, repetitions: Shape, options?: Options): Same<X>;
/** Shifts elements round, along some axes or by default through all elements. */
export function roll<X extends TensorLike>(
  x: X,
  shift: number | readonly number[],
  options?: Options & { axis?: Axes },
): Same<X>;
/** The differences between neighbours, `n` times over, by default along the last axis. */
export function diff<X extends TensorLike>(
  x: X,
  options?: Options & Along & { n?: number; prepend?: X; append?: X },
): Same<X>;
/** For each index, that element of its own line, by default along the last axis. */
export function gather<X extends TensorLike>(
  x: X,
  indices: TensorLike,
  options?: Options & Along,
): Same<X>;
/** For each index, that whole slice, by default along the first axis. */
export function take<X extends TensorLike>(
  x: X,
  indices: TensorLike,
  options?: Options & Along,
): Same<X>;
