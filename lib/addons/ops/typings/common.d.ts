import type { CUDAArray, CUDAStream, DType, Unshared } from '../../../../index.js';
import type { Common, HostOf, HostOfType, RealHost, SumHost } from './elements.js';
import type { Tensor } from './tensor.js';

/** The size of each axis, outermost first. There may be up to 8. */
export type Shape = readonly number[];
/** A plain array counts as one-dimensional. */
export type TensorLike = Tensor | CUDAArray;
/** A scalar takes the type of the tensors beside it. */
export type Operand = TensorLike | number | bigint;
/** A name such as `'float32'`, or a class such as `Float32Buffer`. */
export type TypeLike = DType | (abstract new (length: number) => CUDAArray);
/** Where the results of an operator that has several go. */
export type Outs<Name extends string> = Partial<Record<Name, TensorLike>>;
/** A result of the operands' type. */
export type Same<X> = Tensor<HostOf<X>>;
/** A result that is float64 for integers. */
export type Real<X> = Tensor<RealHost<Common<HostOf<X>>>>;
/** A result of the least type that holds the values of all the operands. */
export type Promoted<X> = Tensor<Common<HostOf<X>>>;
/** A result of the operands' common type, unless a fraction makes float64 of integers. */
export type Mixed<X> = Tensor<
  [Extract<X, number>] extends [never]
    ? Common<HostOf<X>>
    : Common<HostOf<X>> | RealHost<Common<HostOf<X>>>
>;
/** A result that has 64 bits for integers. */
export type Summed<X> = Tensor<SumHost<HostOf<X>>>;
/** The result of a comparison. */
export type Mask = Tensor<Unshared<Uint8Array>>;
/** Positions along an axis. */
export type Positions = Tensor<Unshared<BigInt64Array>>;

/** Options of every operator. */
export interface Options<Out = TensorLike> {
  /** Takes the result. It may be strided, and may overlap an input. */
  out?: Out;
  /** Defaults to the capturing stream, or else to the device's default stream. */
  stream?: CUDAStream;
}

/** A result of the type that an option names, or else of a default one. */
export type Typed<Type, Otherwise> = [Type] extends [never] ? Otherwise : Tensor<HostOfType<Type>>;

/** The option of what works along one axis. */
export interface Along {
  /** A negative one counts from the last. */
  axis?: number;
}
