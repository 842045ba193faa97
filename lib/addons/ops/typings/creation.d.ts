import type { DType, DeviceOptions, TypedArray, Unshared } from '../../../../index.js';
import type {
  Mask,
  Operand,
  Options,
  Positions,
  Same,
  Shape,
  TensorLike,
  TypeLike,
  Typed,
} from './common.js';
import type { Floats } from './elements.js';
import type { Tensor } from './tensor.js';

/** A number, or arrays of them that are nested to any depth. */
export type Values = number | bigint | boolean | TypedArray | readonly Values[];

/** The option of what can give any type. */
export interface TypeOption<Type> {
  /** That of the result. */
  type?: Type;
}

/** Options of what makes a tensor from nothing. */
export interface CreateOptions<Type> extends Options, DeviceOptions, TypeOption<Type> {}

/** The option of what goes by a matrix's diagonals. */
export interface Diagonal {
  /** 0, the default, is the main one, and those above it are positive. */
  k?: number;
}

/** The type of a tensor that is made from these values. */
export type Inferred<V> = V extends TensorLike
  ? Same<V>
  : V extends TypedArray
    ? Tensor<V>
    : V extends readonly (infer Member)[]
      ? Inferred<Member>
      : V extends bigint
        ? Positions
        : V extends boolean
          ? Mask
          : Tensor<Unshared<Float32Array>>;

/** Options of `uniform` and `normal`. */
export interface RandomOptions extends Options, DeviceOptions {
  /** From 0 up to 2^64. One seed always gives the same numbers. */
  seed: number | bigint;
  /** A float type. The default is that of `out`, or else float32. */
  type?: TypeLike;
}

/** Copies values to the GPU. Numbers make float32, bigints int64 and booleans uint8, unless `type` says otherwise. */
export function tensor<V extends Values | TensorLike, Type extends TypeLike = never>(
  values: V,
  options?: TypeOption<Type> & DeviceOptions & { shape?: Shape },
): Typed<Type, Inferred<V>>;
/** As `tensor`, but a tensor or an array that already has the type is not copied. */
export function asarray<V extends Values | TensorLike, Type extends TypeLike = never>(
  values: V,
  options?: TypeOption<Type> & DeviceOptions & { copy?: boolean },
): Typed<Type, Inferred<V>>;
/** Zeros, by default float32. */
export function zeros<Type extends TypeLike = never>(
  shape: Shape,
  options?: CreateOptions<Type>,
): Typed<Type, Tensor<Unshared<Float32Array>>>;
/** Zeros, with the shape and type of x. */
export function zerosLike<X extends TensorLike, Type extends TypeLike = never>(
  x: X,
  options?: Options & TypeOption<Type>,
): Typed<Type, Same<X>>;
/** Ones, by default float32. */
export function ones<Type extends TypeLike = never>(
  shape: Shape,
  options?: CreateOptions<Type>,
): Typed<Type, Tensor<Unshared<Float32Array>>>;
/** Ones, with the shape and type of x. */
export function onesLike<X extends TensorLike, Type extends TypeLike = never>(
  x: X,
  options?: Options & TypeOption<Type>,
): Typed<Type, Same<X>>;
/** A tensor to write into, by default float32. */
export function empty<Type extends TypeLike = never>(
  shape: Shape,
  options?: CreateOptions<Type>,
): Typed<Type, Tensor<Unshared<Float32Array>>>;
/** A tensor to write into, with the shape and type of x. */
export function emptyLike<X extends TensorLike, Type extends TypeLike = never>(
  x: X,
  options?: Options & TypeOption<Type>,
): Typed<Type, Same<X>>;
/** One value throughout, by default as float32, or as int64 for a bigint. */
export function full<V extends number | bigint, Type extends TypeLike = never>(
  shape: Shape,
  value: V,
  options?: CreateOptions<Type>,
): Typed<Type, Inferred<V>>;
/** One value throughout, with the shape and type of x. */
export function fullLike<X extends TensorLike, Type extends TypeLike = never>(
  x: X,
  value: number | bigint,
  options?: Options & TypeOption<Type>,
): Typed<Type, Same<X>>;
/** The numbers from 0 up to `stop`: by default int64, or float32 if that is a fraction. */
export function arange<Type extends TypeLike = never>(
  stop: number | bigint,
  options?: CreateOptions<Type>,
): Typed<Type, Tensor>;
/** The numbers from `start` up to `stop`. */
export function arange<Type extends TypeLike = never>(
  start: number | bigint,
  stop: number | bigint,
  options?: CreateOptions<Type>,
): Typed<Type, Tensor>;
/** The same, `step` apart. */
export function arange<Type extends TypeLike = never>(
  start: number | bigint,
  stop: number | bigint,
  step: number | bigint,
  options?: CreateOptions<Type>,
): Typed<Type, Tensor>;
/** `count` evenly spaced floats. The last is `stop`, unless `endpoint` is false. */
export function linspace<Type extends TypeLike = never>(
  start: number,
  stop: number,
  count: number,
  options?: CreateOptions<Type> & { endpoint?: boolean },
): Typed<Type, Tensor<Unshared<Float32Array>>>;
/** A square matrix with ones on a diagonal, and zeros elsewhere. */
export function eye<Type extends TypeLike = never>(
  rows: number,
  options?: CreateOptions<Type> & Diagonal,
): Typed<Type, Tensor<Unshared<Float32Array>>>;
/** The same, of any shape. */
export function eye<Type extends TypeLike = never>(
  rows: number,
  columns: number,
  options?: CreateOptions<Type> & Diagonal,
): Typed<Type, Tensor<Unshared<Float32Array>>>;
/** Each matrix, with zeros above a diagonal. */
export function tril<X extends TensorLike>(x: X, options?: Options & Diagonal): Same<X>;
/** Each matrix, with zeros below a diagonal. */
export function triu<X extends TensorLike>(x: X, options?: Options & Diagonal): Same<X>;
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
/** The limits of a type. */
export interface Limits<Value> {
  /** The size of an element. */
  bits: number;
  /** The greatest finite value. */
  max: Value;
  /** The least finite value. */
  min: Value;
  /** The type's name. */
  dtype: DType;
}

/** The limits of a float type. */
export interface FloatLimits extends Limits<number> {
  /** The distance from 1 to the next value. */
  eps: number;
  /** The least positive value that has full precision. */
  smallestNormal: number;
}

/** The limits of a float type, or of a tensor's. */
export function finfo(type: TypeLike | TensorLike): FloatLimits;
/** The limits of an integer type, or of a tensor's. With 64 bits they are bigints. */
export function iinfo(type: TypeLike | TensorLike): Limits<number | bigint>;
/** A group of types, by the standard's name. No type is `'bool'` or `'complex floating'`. */
export type Kind =
  | 'bool'
  | 'signed integer'
  | 'unsigned integer'
  | 'integral'
  | 'real floating'
  | 'complex floating'
  | 'numeric';
/** Whether a type is of a kind, or of any of several. */
export function isdtype(
  type: TypeLike | TensorLike,
  kind: Kind | TypeLike | readonly (Kind | TypeLike)[],
): boolean;
/** Whether promotion takes the one type to the other. */
export function canCast(from: TypeLike | TensorLike, to: TypeLike): boolean;
/** The type that arithmetic on these would give. */
export function resultType(...operands: (TypeLike | Operand)[]): DType;
