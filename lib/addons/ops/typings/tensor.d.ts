import type {
  AsyncOptions,
  CUDAArray,
  DType,
  IpcHandle,
  IpcHandleLike,
  TypedArray,
} from '../../../../index.js';
import type { Shape } from './common.js';
import type { IfKnown } from './elements.js';

/** An index, which drops its axis; `[begin, end, step]` as in Python; or `null` for all. */
export type Range = number | readonly (number | null | undefined)[] | null;
/** Arrays inside one another, as deep as a tensor has axes. With no axis, it is the value itself. */
export type ListOf<Value> = Value | ListOf<Value>[];
/** An array with a shape and strides. Its methods give views, and copy nothing. */
export class Tensor<Host extends TypedArray = any> {
  /** Views all of an array or a contiguous tensor, in C order. One size may be -1. */
  constructor(array: CUDAArray<any, Host> | Tensor<Host>, shape?: Shape);
  /** Opens an exported tensor or array, with no copy. A handle with no shape gives one axis. */
  static fromIpcHandle(handle: IpcHandleLike): Tensor;
  /** Throws, so that nothing takes it for an array-like. Use `slice`, `item` or `toList`. */
  readonly 0: never;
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
  /** Its only element. It throws if there are more, or none. */
  item(): IfKnown<Host, Host[number]>;
  /** The same, without blocking. */
  itemAsync(options?: AsyncOptions): Promise<IfKnown<Host, Host[number]>>;
  /** Its elements on the host, as nested arrays. */
  toList(): IfKnown<Host, ListOf<Host[number]>>;
  /** Exports it to other processes, with its shape. It has to be contiguous. */
  getIpcHandle(): IpcHandle;
  /** Throws, since the values are on the GPU. */
  toJSON(): never;
  /** Frees the memory if an operator or `fromIpcHandle` made this tensor, and otherwise ends only this view. */
  dispose(): void;
  /** The same as `dispose()`. */
  [Symbol.dispose](): void;
}
