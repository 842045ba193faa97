import type {
  Along,
  Mask,
  Options,
  Outs,
  Positions,
  Promoted,
  Real,
  Same,
  Shape,
  Summed,
  TensorLike,
  TypeLike,
  Typed,
} from './common.js';
import type { TypeOption } from './creation.js';
import type { Precision } from './layers.js';
import type { Tensor } from './tensor.js';

/** Options of the reductions. */
export interface ReduceOptions extends Options {
  /** One axis or several. The default is all. */
  axis?: number | readonly number[];
  /** Keeps those axes, with a size of 1. */
  keepDims?: boolean;
}

/** Options of the running sums and products. With no `axis`, they go through all elements. */
export interface ScanOptions<Type> extends Options, Along, TypeOption<Type> {
  /** Starts each line with the result for no elements, which makes it one longer. */
  includeInitial?: boolean;
}

/** The sum, which for integers has 64 bits. */
export function sum<X extends TensorLike, Type extends TypeLike = never>(
  x: X,
  options?: ReduceOptions & TypeOption<Type>,
): Typed<Type, Summed<X>>;
/** The product, which for integers has 64 bits. */
export function prod<X extends TensorLike, Type extends TypeLike = never>(
  x: X,
  options?: ReduceOptions & TypeOption<Type>,
): Typed<Type, Summed<X>>;
/** The mean, which for integers is float64. */
export function mean<X extends TensorLike>(x: X, options?: ReduceOptions): Real<X>;
/** The variance. The divisor is the count less `correction`, which is 1 for a sample. */
export function variance<X extends TensorLike>(
  x: X,
  options?: ReduceOptions & { correction?: number },
): Real<X>;
/** The root of the variance. */
export function std<X extends TensorLike>(
  x: X,
  options?: ReduceOptions & { correction?: number },
): Real<X>;
/** The least, or NaN. */
export function min<X extends TensorLike>(x: X, options?: ReduceOptions): Same<X>;
/** The greatest, or NaN. */
export function max<X extends TensorLike>(x: X, options?: ReduceOptions): Same<X>;
/** Where the first NaN or else the first least is, as int64. */
export function argmin(x: TensorLike, options?: ReduceOptions): Positions;
/** Where the first NaN or else the first greatest is, as int64. */
export function argmax(x: TensorLike, options?: ReduceOptions): Positions;
/** 1 if no element is 0. */
export function all(x: TensorLike, options?: ReduceOptions): Mask;
/** 1 if some element is not 0. */
export function any(x: TensorLike, options?: ReduceOptions): Mask;
/** How many elements are not 0, as int64. */
export function countNonzero(x: TensorLike, options?: ReduceOptions): Positions;
/** Running sums. */
export function cumsum<X extends TensorLike, Type extends TypeLike = never>(
  x: X,
  options?: ScanOptions<Type>,
): Typed<Type, Summed<X>>;
/** Running products. */
export function cumulativeProd<X extends TensorLike, Type extends TypeLike = never>(
  x: X,
  options?: ScanOptions<Type>,
): Typed<Type, Summed<X>>;
/** A stable sort, by default along the last axis. NaN is the greatest. */
export function sort<X extends TensorLike>(
  x: X,
  options?: Options & Along & { descending?: boolean },
): Same<X>;
/** The positions that `sort` would take its elements from, as int64. */
export function argsort(
  x: TensorLike,
  options?: Options & Along & { descending?: boolean },
): Positions;
/** The k largest in order, or the k smallest, by default along the last axis. */
export function topk<X extends TensorLike>(
  x: X,
  k: number,
  options?: Options<Outs<'values' | 'indices'>> & Along & { largest?: boolean },
): { values: Same<X>; indices: Positions };
/** Sums of products, in NumPy's notation, such as `'bij,bjk->bik'`. */
export function einsum(
  subscripts: string,
  ...operands: TensorLike[] | [...TensorLike[], Options & Precision]
): Tensor;
/** Sums over the last `axes` of a and the first of b, by default 2, or over those of two lists. */
export function tensordot<A extends TensorLike, B extends TensorLike>(
  a: A,
  b: B,
  options?: Options & Precision & { axes?: number | readonly [Shape, Shape] },
): Promoted<A | B>;
/** The dot products of lines, by default along the last axis. */
export function vecdot<A extends TensorLike, B extends TensorLike>(
  a: A,
  b: B,
  options?: Options & Along,
): Promoted<A | B>;
