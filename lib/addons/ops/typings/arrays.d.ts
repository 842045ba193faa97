import type { DeviceOptions } from '../../../../index.js';
import type {
  Along,
  Mask,
  Mixed,
  Operand,
  Options,
  Outs,
  Positions,
  Real,
  Same,
  Shape,
  Summed,
  TensorLike,
  TypeLike,
} from './common.js';
import type { Floats, HostOfType } from './elements.js';
import type { Tensor } from './tensor.js';

/** Options of the reductions. */
export interface ReduceOptions extends Options {
  /** One axis or several. The default is all. */
  axis?: number | readonly number[];
  /** Keeps those axes, with a size of 1. */
  keepDims?: boolean;
}

/** Options of `uniform` and `normal`. */
export interface RandomOptions extends Options, DeviceOptions {
  /** From 0 up to 2^64. One seed always gives the same numbers. */
  seed: number | bigint;
  /** A float type. The default is that of `out`, or else float32. */
  type?: TypeLike;
}

/** a + b. */
export function add<A extends Operand, B extends Operand>(
  a: A,
  b: B,
  options?: Options,
): Mixed<A | B>;
/** a - b. */
export function subtract<A extends Operand, B extends Operand>(
  a: A,
  b: B,
  options?: Options,
): Mixed<A | B>;
/** a × b. */
export function multiply<A extends Operand, B extends Operand>(
  a: A,
  b: B,
  options?: Options,
): Mixed<A | B>;
/** a / b, which for integers is float64. */
export function divide<A extends Operand, B extends Operand>(
  a: A,
  b: B,
  options?: Options,
): Real<A | B>;
/** a / b, rounded down. For integers, dividing by 0 gives 0. */
export function floorDivide<A extends Operand, B extends Operand>(
  a: A,
  b: B,
  options?: Options,
): Mixed<A | B>;
/** What `floorDivide` leaves, with b's sign. */
export function remainder<A extends Operand, B extends Operand>(
  a: A,
  b: B,
  options?: Options,
): Mixed<A | B>;
/** a to the power b. */
export function pow<A extends Operand, B extends Operand>(
  a: A,
  b: B,
  options?: Options,
): Mixed<A | B>;
/** The lesser, or NaN. */
export function minimum<A extends Operand, B extends Operand>(
  a: A,
  b: B,
  options?: Options,
): Mixed<A | B>;
/** The greater, or NaN. */
export function maximum<A extends Operand, B extends Operand>(
  a: A,
  b: B,
  options?: Options,
): Mixed<A | B>;
/** 1 where a equals b, as uint8. */
export function equal(a: Operand, b: Operand, options?: Options): Mask;
/** 1 where a does not equal b, as uint8. */
export function notEqual(a: Operand, b: Operand, options?: Options): Mask;
/** 1 where a < b, as uint8. */
export function less(a: Operand, b: Operand, options?: Options): Mask;
/** 1 where a ≤ b, as uint8. */
export function lessEqual(a: Operand, b: Operand, options?: Options): Mask;
/** 1 where a > b, as uint8. */
export function greater(a: Operand, b: Operand, options?: Options): Mask;
/** 1 where a ≥ b, as uint8. */
export function greaterEqual(a: Operand, b: Operand, options?: Options): Mask;
/** a & b, of integers. */
export function bitwiseAnd<A extends Operand, B extends Operand>(
  a: A,
  b: B,
  options?: Options,
): Same<A | B>;
/** a | b, of integers. */
export function bitwiseOr<A extends Operand, B extends Operand>(
  a: A,
  b: B,
  options?: Options,
): Same<A | B>;
/** a ^ b, of integers. */
export function bitwiseXor<A extends Operand, B extends Operand>(
  a: A,
  b: B,
  options?: Options,
): Same<A | B>;
/** a << b. A count outside the type's width gives 0. */
export function shiftLeft<A extends Operand, B extends Operand>(
  a: A,
  b: B,
  options?: Options,
): Same<A | B>;
/** a >> b, keeping the sign. A count outside the type's width shifts every bit out. */
export function shiftRight<A extends Operand, B extends Operand>(
  a: A,
  b: B,
  options?: Options,
): Same<A | B>;
/** -x. */
export function negative<X extends TensorLike>(x: X, options?: Options): Same<X>;
/** The magnitude. */
export function abs<X extends TensorLike>(x: X, options?: Options): Same<X>;
/** The nearest whole number, and at a half the even one. */
export function round<X extends TensorLike>(x: X, options?: Options): Same<X>;
/** The square root. */
export function sqrt<X extends TensorLike>(x: X, options?: Options): Real<X>;
/** e to the power x. */
export function exp<X extends TensorLike>(x: X, options?: Options): Real<X>;
/** The natural logarithm. */
export function log<X extends TensorLike>(x: X, options?: Options): Real<X>;
/** The error function. */
export function erf<X extends TensorLike>(x: X, options?: Options): Real<X>;
/** 1 / (1 + e^-x). */
export function sigmoid<X extends TensorLike>(x: X, options?: Options): Real<X>;
/** The hyperbolic tangent. */
export function tanh<X extends TensorLike>(x: X, options?: Options): Real<X>;
/** A contiguous copy, or a copy into `out`. */
export function copy<X extends TensorLike>(x: X, options?: Options): Same<X>;
/** x, kept from `low` to `high`. */
export function clip<A extends Operand, B extends Operand, C extends Operand>(
  x: A,
  low: B,
  high: C,
  options?: Options,
): Mixed<A | B | C>;
/** a where `test`, which holds bytes, is not 0, and b elsewhere. */
export function where<A extends Operand, B extends Operand>(
  test: TensorLike,
  a: A,
  b: B,
  options?: Options,
): Mixed<A | B>;
/** Converts as a store into a typed array does. */
export function cast<Type extends TypeLike>(
  x: TensorLike,
  type: Type,
  options?: Options,
): Tensor<HostOfType<Type>>;
/** The sum, which for integers has 64 bits. */
export function sum<X extends TensorLike>(x: X, options?: ReduceOptions): Summed<X>;
/** The mean, which for integers is float64. */
export function mean<X extends TensorLike>(x: X, options?: ReduceOptions): Real<X>;
/** The least, or NaN. */
export function min<X extends TensorLike>(x: X, options?: ReduceOptions): Same<X>;
/** The greatest, or NaN. */
export function max<X extends TensorLike>(x: X, options?: ReduceOptions): Same<X>;
/** Where the first NaN or else the first least is, as int64. */
export function argmin(x: TensorLike, options?: ReduceOptions): Positions;
/** Where the first NaN or else the first greatest is, as int64. */
export function argmax(x: TensorLike, options?: ReduceOptions): Positions;
/** Running sums along an axis, or by default through all elements. */
export function cumsum<X extends TensorLike>(x: X, options?: Options & Along): Summed<X>;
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
/** Joins tensors, by default along the first axis. */
export function concat<X extends TensorLike>(
  tensors: readonly X[],
  options?: Options & Along,
): Same<X>;
/** Surrounds x with `value`, by default 0. `widths` has `[before, after]` for each axis. */
export function pad<X extends TensorLike>(
  x: X,
  widths: readonly Shape[],
  options?: Options & { value?: number | bigint },
): Same<X>;
/** Random numbers from `low` up to `high`: by default, from 0 up to 1. */
export function uniform(
  shape: Shape,
  options: RandomOptions & { low?: number; high?: number },
): Tensor<Floats>;
/** Normal random numbers: by default, with a mean of 0 and a deviation of 1. */
export function normal(
  shape: Shape,
  options: RandomOptions & { mean?: number; deviation?: number },
): Tensor<Floats>;
