import type {
  Mask,
  Mixed,
  Operand,
  Options,
  Promoted,
  Real,
  Same,
  TensorLike,
  TypeLike,
} from './common.js';
import type { HostOfType } from './elements.js';
import type { Tensor } from './tensor.js';

/** A function of two operands that keeps their common type. */
export type Arithmetic = <A extends Operand, B extends Operand>(
  a: A,
  b: B,
  options?: Options,
) => Mixed<A | B>;
/** One that gives float64 for integers. */
export type RealArithmetic = <A extends Operand, B extends Operand>(
  a: A,
  b: B,
  options?: Options,
) => Real<A | B>;
/** One of integers. */
export type Bitwise = <A extends Operand, B extends Operand>(
  a: A,
  b: B,
  options?: Options,
) => Promoted<A | B>;
/** One that gives 1 or 0, as uint8. */
export type Comparison = (a: Operand, b: Operand, options?: Options) => Mask;
/** A function of one tensor that keeps its type. */
export type Unary = <X extends TensorLike>(x: X, options?: Options) => Same<X>;
/** One that gives float64 for integers. */
export type RealUnary = <X extends TensorLike>(x: X, options?: Options) => Real<X>;
/** One that gives 1 or 0, as uint8. */
export type Test = (x: TensorLike, options?: Options) => Mask;

/** a + b. */
export const add: Arithmetic;
/** a - b. */
export const subtract: Arithmetic;
/** a × b. */
export const multiply: Arithmetic;
/** a / b, rounded down. For integers, dividing by 0 gives 0. */
export const floorDivide: Arithmetic;
/** What `floorDivide` leaves, with b's sign. */
export const remainder: Arithmetic;
/** a to the power b. */
export const pow: Arithmetic;
/** The lesser, or NaN. */
export const minimum: Arithmetic;
/** The greater, or NaN. */
export const maximum: Arithmetic;
/** a / b, which for integers is float64. */
export const divide: RealArithmetic;
/** The angle of the point (b, a), from -π to π. */
export const atan2: RealArithmetic;
/** The root of a² + b². */
export const hypot: RealArithmetic;
/** log(e^a + e^b), with no overflow. */
export const logaddexp: RealArithmetic;
/** The magnitude of a, with the sign of b. */
export const copysign: RealArithmetic;
/** The next value of the type after a, towards b. */
export const nextafter: RealArithmetic;
/** A copy of x. */
export const positive: Unary;
/** -x. */
export const negative: Unary;
/** The magnitude. */
export const abs: Unary;
/** The nearest whole number, and at a half the even one. */
export const round: Unary;
/** x, rounded down. */
export const floor: Unary;
/** x, rounded up. */
export const ceil: Unary;
/** x, rounded towards zero. */
export const trunc: Unary;
/** -1, 0 or 1, or NaN. */
export const sign: Unary;
/** x². */
export const square: Unary;
/** 1 / x. */
export const reciprocal: RealUnary;
/** The square root. */
export const sqrt: RealUnary;
/** e to the power x. */
export const exp: RealUnary;
/** The natural logarithm. */
export const log: RealUnary;
/** e^x - 1, which keeps its digits near 0. */
export const expm1: RealUnary;
/** log(1 + x), which keeps its digits near 0. */
export const log1p: RealUnary;
/** The logarithm to base 2. */
export const log2: RealUnary;
/** The logarithm to base 10. */
export const log10: RealUnary;
/** The sine, of radians. */
export const sin: RealUnary;
/** The cosine, of radians. */
export const cos: RealUnary;
/** The tangent, of radians. */
export const tan: RealUnary;
/** The inverse sine. */
export const asin: RealUnary;
/** The inverse cosine. */
export const acos: RealUnary;
/** The inverse tangent. */
export const atan: RealUnary;
/** The hyperbolic sine. */
export const sinh: RealUnary;
/** The hyperbolic cosine. */
export const cosh: RealUnary;
/** The inverse hyperbolic sine. */
export const asinh: RealUnary;
/** The inverse hyperbolic cosine. */
export const acosh: RealUnary;
/** The inverse hyperbolic tangent. */
export const atanh: RealUnary;
/** The error function. */
export const erf: RealUnary;
/** 1 / (1 + e^-x). */
export const sigmoid: RealUnary;
/** The hyperbolic tangent. */
export const tanh: RealUnary;
/** 1 where a equals b, as uint8. */
export const equal: Comparison;
/** 1 where a does not equal b, as uint8. */
export const notEqual: Comparison;
/** 1 where a < b, as uint8. */
export const less: Comparison;
/** 1 where a ≤ b, as uint8. */
export const lessEqual: Comparison;
/** 1 where a > b, as uint8. */
export const greater: Comparison;
/** 1 where a ≥ b, as uint8. */
export const greaterEqual: Comparison;
/** 1 where neither is 0. */
export const logicalAnd: Comparison;
/** 1 where either is not 0. */
export const logicalOr: Comparison;
/** 1 where just one is not 0. */
export const logicalXor: Comparison;
/** 1 where x is 0. */
export const logicalNot: Test;
/** 1 where x is NaN. */
export const isnan: Test;
/** 1 where x is an infinity. */
export const isinf: Test;
/** 1 where x is neither NaN nor an infinity. */
export const isfinite: Test;
/** 1 where x is negative or -0. */
export const signbit: Test;
/** ~x, of integers. For a mask, use `logicalNot`. */
export const bitwiseInvert: Unary;
/** a & b, of integers. */
export const bitwiseAnd: Bitwise;
/** a | b, of integers. */
export const bitwiseOr: Bitwise;
/** a ^ b, of integers. */
export const bitwiseXor: Bitwise;
/** a << b. A count outside the type's width gives 0. */
export const shiftLeft: Bitwise;
/** a >> b, keeping the sign. A count outside the type's width shifts every bit out. */
export const shiftRight: Bitwise;
/** x, kept from `low` to `high`. Either may be null, for no bound. */
export function clip<A extends Operand, B extends Operand = never, C extends Operand = never>(
  x: A,
  low?: B | null,
  high?: C | null,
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
/** A contiguous copy, or a copy into `out`. */
export function copy<X extends TensorLike>(x: X, options?: Options): Same<X>;
