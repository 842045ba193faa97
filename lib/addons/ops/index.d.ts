import type {
  ArrayOf,
  AsyncOptions,
  CUDAArray,
  CUDAStream,
  DType,
  DeviceOptions,
  TypedArray,
  Unshared,
} from '../../../index.js';

/** The size of each axis, outermost first. There may be up to 8. */
export type Shape = readonly number[];
/** A plain array counts as one-dimensional. */
export type TensorLike = Tensor | CUDAArray;
/** A scalar takes the type of the tensors beside it. */
export type Operand = TensorLike | number | bigint;
/** A name such as `'float32'`, or a class such as `Float32Buffer`. */
export type TypeLike = DType | (abstract new (length: number) => CUDAArray);
/** An index, which drops its axis; `[begin, end, step]` as in Python; or `null` for all. */
export type Range = number | readonly (number | null | undefined)[] | null;
/** Where the results of an operator that has several go. */
export type Outs<Name extends string> = Partial<Record<Name, TensorLike>>;
/** What a layer with parameters has gradients for. */
export type LayerInput = 'x' | 'weight' | 'bias';

// A tensor's type says what `toArray()` gives. Where that is not known it is `any`, so that a plain
// `Tensor` and a specific one can each be assigned to the other.
type IfKnown<Host, Then, Otherwise = any> = 0 extends 1 & Host ? Otherwise : Then;
type Floats = Unshared<Float32Array> | Unshared<Float64Array>;
type HostOf<X> =
  X extends Tensor<infer Host>
    ? Host
    : X extends { toArray(): infer Host extends TypedArray }
      ? TypedArray extends Host
        ? any
        : Host
      : never;
type RealHost<Host> = IfKnown<Host, Host extends Floats ? Host : Unshared<Float64Array>>;
type SumHost<Host> = IfKnown<
  Host,
  Host extends Floats ? Host : Unshared<BigInt64Array> | Unshared<BigUint64Array>
>;
type HostOfType<Type> = Type extends DType
  ? HostOf<ArrayOf<Type>>
  : Type extends abstract new (length: number) => infer Made
    ? HostOf<Made>
    : never;
/** A result of the operands' type. */
export type Same<X> = Tensor<HostOf<X>>;
/** A result that is float64 for integers. */
export type Real<X> = Tensor<RealHost<HostOf<X>>>;
/** A result of the operands' type, unless a fraction makes float64 of integers. */
export type Mixed<X> = Tensor<
  [Extract<X, number>] extends [never] ? HostOf<X> : HostOf<X> | RealHost<HostOf<X>>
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

/** Options of the backward functions. */
export interface BackwardOptions<Out = TensorLike> extends Options<Out> {
  /** Adds to what `out` holds. */
  accumulate?: boolean;
}

/** The option of what works along one axis. */
export interface Along {
  /** A negative one counts from the last. */
  axis?: number;
}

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

/** The option of what cuBLASLt or cuDNN runs. */
export interface Precision {
  /** Lets float32 inputs be rounded to 10 bits of fraction, for the tensor cores. The default is false. */
  tf32?: boolean;
}

/** The option of what works on images. */
export interface ChannelOrder {
  /** Puts the channels' axis last instead of second, in the inputs and the result alike. */
  channelsLast?: boolean;
}

/** What a linear layer or a convolution does to its result before it stores it. */
export interface Epilogue {
  /** A term for each output. */
  bias?: TensorLike;
  /** Applied after the bias. */
  activation?: 'relu' | 'gelu';
}

/** Options of `attention`. */
export interface AttentionOptions extends Options {
  /** Broadcasts to […, queries, keys]. Bytes hide a key where they are 0, and floats are added. */
  mask?: TensorLike;
  /** Hides later keys. The last query sees them all, so the keys may begin with a cache. */
  causal?: boolean;
  /** The scores' factor. The default is 1 over the root of a head's size. */
  scale?: number;
}

/** What a fused function does for some arguments. */
export interface Explanation {
  /** A line for each kernel or library call, in order. */
  steps: string[];
  /** The memory that a call needs beside its results. */
  temporaryBytes: number;
}

/** The members of a fused function. */
export interface Fused<Args extends unknown[]> {
  /** Traces and compiles for these arguments, so that the first call does not have to. */
  prepare(...args: Args): Promise<void>;
  /** Says what a call with these arguments would run, and runs nothing. */
  explain(...args: Args): Explanation;
  /** Whether it has been disposed. */
  readonly disposed: boolean;
  /** Frees its plans, and lets go of the tensors that they use. */
  dispose(): void;
  /** The same as `dispose()`. */
  [Symbol.dispose](): void;
}

/** Options of the convolutions and their gradients. Each is one number, or one for each axis. */
export interface Convolution extends Precision, ChannelOrder {
  /** The default is 1. */
  stride?: number | readonly number[];
  /** Zeros on each side. The default is 0. */
  padding?: number | readonly number[];
  /** The distance between the weight's taps. The default is 1. */
  dilation?: number | readonly number[];
  /** Splits the channels into independent groups. As many as channels makes it depthwise. */
  groups?: number;
}

/** Options of `layerNorm` and its gradient. */
export interface LayerNormOptions {
  /** How many of the last axes are normalized together. The default is 1. */
  rank?: number;
  /** A factor with the shape of those axes. */
  weight?: TensorLike;
  /** Added to the variance. The default is 1e-5. */
  epsilon?: number;
}

/** Options of `batchNorm` and its gradient. */
export interface BatchNormOptions extends ChannelOrder {
  /** Uses the batch's own statistics. */
  training?: boolean;
  /** The running mean of each channel. Only training can do without. */
  mean?: TensorLike;
  /** The running variance of each channel. */
  variance?: TensorLike;
  /** A factor for each channel. */
  weight?: TensorLike;
  /** Added to the variance. The default is 1e-5. */
  epsilon?: number;
}

/** A window that slides. Each is a number, or one for each axis. */
export interface Window {
  /** Its extent. */
  size: number | Shape;
  /** The default is `size`. */
  stride?: number | Shape;
  /** On each side, up to half of `size`. The default is 0. */
  padding?: number | Shape;
}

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

/** Runs a function of tensors as a few fused kernels. It is traced once for each signature of its arguments. */
export function fuse<Fn extends (...args: any[]) => unknown>(fn: Fn): Fn & Fused<Parameters<Fn>>;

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
/** x, or 0 where it is negative. */
export function relu<X extends TensorLike>(x: X, options?: Options): Same<X>;
/** 1 / (1 + e^-x). */
export function sigmoid<X extends TensorLike>(x: X, options?: Options): Real<X>;
/** The hyperbolic tangent. */
export function tanh<X extends TensorLike>(x: X, options?: Options): Real<X>;
/** The exact GELU, by the error function. */
export function gelu<X extends TensorLike>(x: X, options?: Options): Real<X>;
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
/** The gradient of `relu`, from its input. */
export function reluBackward<A extends Operand, B extends Operand>(
  grad: A,
  x: B,
  options?: BackwardOptions,
): Mixed<A | B>;
/** The gradient of `gelu`, from its input. */
export function geluBackward<A extends Operand, B extends Operand>(
  grad: A,
  x: B,
  options?: BackwardOptions,
): Mixed<A | B>;
/** The gradient of `sigmoid`, from its result. */
export function sigmoidBackward<A extends Operand, B extends Operand>(
  grad: A,
  y: B,
  options?: BackwardOptions,
): Mixed<A | B>;
/** The gradient of `tanh`, from its result. */
export function tanhBackward<A extends Operand, B extends Operand>(
  grad: A,
  y: B,
  options?: BackwardOptions,
): Mixed<A | B>;
/** The product of matrices, as NumPy's: leading axes broadcast, and a vector counts as a row of `a` or a column of `b`. */
export function matmul<X extends TensorLike>(
  a: X,
  b: TensorLike,
  options?: Options & Precision,
): Same<X>;
/** The gradients of `matmul`. */
export function matmulBackward<X extends TensorLike>(
  grad: X,
  a: TensorLike,
  b: TensorLike,
  options?: BackwardOptions<Outs<'a' | 'b'>> & Precision,
): Record<'a' | 'b', Same<X>>;
/** Takes [..., inputs] to [..., outputs], by a weight of [outputs, inputs]. */
export function linear<X extends TensorLike>(
  x: X,
  weight: TensorLike,
  options?: Options & Precision & Epilogue,
): Same<X>;
/** The gradients of `linear` with no activation. */
export function linearBackward<X extends TensorLike>(
  grad: X,
  x: TensorLike,
  weight: TensorLike,
  options?: BackwardOptions<Outs<LayerInput>> & Precision,
): Record<LayerInput, Same<X>>;
/** Convolves [batch, channels, length] with [outputs, channels / groups, size], as PyTorch does. */
export function conv1d<X extends TensorLike>(
  x: X,
  weight: TensorLike,
  options?: Options & Convolution & Epilogue,
): Same<X>;
/** The gradients of `conv1d`. */
export function conv1dBackward<X extends TensorLike>(
  grad: X,
  x: TensorLike,
  weight: TensorLike,
  options?: BackwardOptions<Outs<LayerInput>> & Convolution,
): Record<LayerInput, Same<X>>;
/** As `conv1d`, over [batch, channels, height, width]. */
export function conv2d<X extends TensorLike>(
  x: X,
  weight: TensorLike,
  options?: Options & Convolution & Epilogue,
): Same<X>;
/** The gradients of `conv2d`. */
export function conv2dBackward<X extends TensorLike>(
  grad: X,
  x: TensorLike,
  weight: TensorLike,
  options?: BackwardOptions<Outs<LayerInput>> & Convolution,
): Record<LayerInput, Same<X>>;
/** softmax(q × kᵀ × scale) × v, over […, heads, rows, size], with no scores stored. k and v may have fewer heads than q. */
export function attention<X extends TensorLike>(
  q: X,
  k: TensorLike,
  v: TensorLike,
  options?: AttentionOptions,
): Same<X>;
/** The softmax, by default along the last axis. */
export function softmax<X extends TensorLike>(x: X, options?: Options & Along): Same<X>;
/** The gradient of `softmax`, from its result. */
export function softmaxBackward<X extends TensorLike>(
  grad: X,
  y: TensorLike,
  options?: BackwardOptions & Along,
): Same<X>;
/** The mean loss of scores along the last axis, given the right class for each line. */
export function crossEntropy<X extends TensorLike>(
  logits: X,
  labels: TensorLike,
  options?: Options,
): Same<X>;
/** The gradient of `grad` times `crossEntropy`. */
export function crossEntropyBackward<X extends TensorLike>(
  grad: number,
  logits: X,
  labels: TensorLike,
  options?: BackwardOptions,
): Same<X>;
/** Normalizes over the last axes. */
export function layerNorm<X extends TensorLike>(
  x: X,
  options?: Options & LayerNormOptions & { bias?: TensorLike },
): Same<X>;
/** Divides by the root of the mean square over the last axes. */
export function rmsNorm<X extends TensorLike>(x: X, options?: Options & LayerNormOptions): Same<X>;
/** The gradients of `layerNorm`. */
export function layerNormBackward<X extends TensorLike>(
  grad: X,
  x: TensorLike,
  options?: BackwardOptions<Outs<LayerInput>> & LayerNormOptions,
): Record<LayerInput, Same<X>>;
/** Normalizes each channel of [batch, channels, …]. In training, `mean` and `variance` move by `momentum`, by default 0.1. */
export function batchNorm<X extends TensorLike>(
  x: X,
  options: Options & BatchNormOptions & { bias?: TensorLike; momentum?: number },
): Same<X>;
/** The gradients of `batchNorm`. */
export function batchNormBackward<X extends TensorLike>(
  grad: X,
  x: TensorLike,
  options: BackwardOptions<Outs<LayerInput>> & BatchNormOptions,
): Record<LayerInput, Same<X>>;
/** The greatest in each window of [batch, channels, length] or [batch, channels, height, width]. */
export function maxPool<X extends TensorLike>(
  x: X,
  options: Options & Window & ChannelOrder,
): Same<X>;
/** The gradient of `maxPool`. */
export function maxPoolBackward<X extends TensorLike>(
  grad: X,
  x: TensorLike,
  options: BackwardOptions & Window,
): Same<X>;
/** The mean of each such window, in which padding counts as zeros. */
export function averagePool<X extends TensorLike>(
  x: X,
  options: Options & Window & ChannelOrder,
): Same<X>;
/** The gradient of `averagePool`. */
export function averagePoolBackward<X extends TensorLike>(
  grad: X,
  x: TensorLike,
  options: BackwardOptions & Window,
): Same<X>;
/** The greatest of each channel, as [batch, channels]. */
export function globalMaxPool<X extends TensorLike>(
  x: X,
  options?: Options & ChannelOrder,
): Same<X>;
/** The gradient of `globalMaxPool`. */
export function globalMaxPoolBackward<X extends TensorLike>(
  grad: X,
  x: TensorLike,
  options?: BackwardOptions,
): Same<X>;
/** The mean of each channel, as [batch, channels]. */
export function globalAveragePool<X extends TensorLike>(
  x: X,
  options?: Options & ChannelOrder,
): Same<X>;
/** The gradient of `globalAveragePool`. */
export function globalAveragePoolBackward<X extends TensorLike>(
  grad: X,
  x: TensorLike,
  options?: BackwardOptions,
): Same<X>;
