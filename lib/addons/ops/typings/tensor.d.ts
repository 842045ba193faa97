import type { AsyncOptions, CUDAArray, DType, TypedArray } from '../../../../index.js';
import type { Shape } from './common.js';
import type { IfKnown } from './elements.js';

/** An index, which drops its axis; `[begin, end, step]` as in Python; or `null` for all. */
export type Range = number | readonly (number | null | undefined)[] | null;
/** An array with a shape and strides. Its methods give views, and copy nothing. */
export class Tensor<Host extends TypedArray = any> {
  /** Views all of an array, in C order. One size may be -1. */
  constructor(array: CUDAArray<any, Host>, shape?: Shape);
  /** The range of memory that it reaches. */
  readonly array: IfKnown<Host, CUDAArray<Host[number], Host>, CUDAArray>;
  /** The size of each axis. */
  readonly shape: Shape;
  /** The step along each axis, in elements. */
  readonly strides: Shape;
  /** Where its first element is in `array`: 0, unless a stride is negative. */
  readonly offset: number;
  /** The number of elements. */
  readonly length: number;
  /** Their type. */
  readonly dtype: DType;
  /** Its device's ordinal. */
  readonly device: number;
  /** Whether `array` holds just its elements, in C order. */
  readonly isContiguous: boolean;
  /** Whether it or its array has been disposed. */
  readonly disposed: boolean;
  /** The same elements in another shape. It throws if the strides allow no such view. */
  reshape(shape: Shape): Tensor<Host>;
  /** With its axes in this order, or by default reversed. */
  transpose(order?: Shape): Tensor<Host>;
  /** A range of each of the first axes. */
  slice(...ranges: Range[]): Tensor<Host>;
  /** Repeats it along new axes, and along those of size 1. */
  broadcastTo(shape: Shape): Tensor<Host>;
  /** Its elements on the host, in C order. */
  toArray(): IfKnown<Host, Host, TypedArray>;
  /** The same, without blocking. */
  toArrayAsync(options?: AsyncOptions): Promise<IfKnown<Host, Host, TypedArray>>;
  /** Throws, since the values are on the GPU. */
  toJSON(): never;
  /** Frees the memory if an operator made this tensor, and otherwise ends only this view. */
  dispose(): void;
  /** The same as `dispose()`. */
  [Symbol.dispose](): void;
}
