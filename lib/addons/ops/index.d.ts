import type {
  AsyncOptions,
  CUDAArray,
  CUDAStream,
  DType,
  DeviceOptions,
  TypedArray,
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

/** Options of the convolutions and their gradients. Each is one number, or one for each axis. */
export interface Convolution extends Precision {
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
export interface BatchNormOptions {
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
export class Tensor {
  /** Views all of an array, in C order. One size may be -1. */
  constructor(array: CUDAArray, shape?: Shape);
  /** The range of memory that it reaches. */
  readonly array: CUDAArray;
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
  reshape(shape: Shape): Tensor;
  /** With its axes in this order, or by default reversed. */
  transpose(order?: Shape): Tensor;
  /** A range of each of the first axes. */
  slice(...ranges: Range[]): Tensor;
  /** Repeats it along new axes, and along those of size 1. */
  broadcastTo(shape: Shape): Tensor;
  /** Its elements on the host, in C order. */
  toArray(): TypedArray;
  /** The same, without blocking. */
  toArrayAsync(options?: AsyncOptions): Promise<TypedArray>;
  /** Frees the memory if an operator made this tensor, and otherwise ends only this view. */
  dispose(): void;
  /** The same as `dispose()`. */
  [Symbol.dispose](): void;
}

/** a + b. */
export function add(a: Operand, b: Operand, options?: Options): Tensor;
/** a - b. */
export function subtract(a: Operand, b: Operand, options?: Options): Tensor;
/** a × b. */
export function multiply(a: Operand, b: Operand, options?: Options): Tensor;
/** a / b, which for integers is float64. */
export function divide(a: Operand, b: Operand, options?: Options): Tensor;
/** a / b, rounded down. For integers, dividing by 0 gives 0. */
export function floorDivide(a: Operand, b: Operand, options?: Options): Tensor;
/** What `floorDivide` leaves, with b's sign. */
export function remainder(a: Operand, b: Operand, options?: Options): Tensor;
/** a to the power b. */
export function pow(a: Operand, b: Operand, options?: Options): Tensor;
/** The lesser, or NaN. */
export function minimum(a: Operand, b: Operand, options?: Options): Tensor;
/** The greater, or NaN. */
export function maximum(a: Operand, b: Operand, options?: Options): Tensor;
/** 1 where a equals b, as uint8. */
export function equal(a: Operand, b: Operand, options?: Options): Tensor;
/** 1 where a does not equal b, as uint8. */
export function notEqual(a: Operand, b: Operand, options?: Options): Tensor;
/** 1 where a < b, as uint8. */
export function less(a: Operand, b: Operand, options?: Options): Tensor;
/** 1 where a ≤ b, as uint8. */
export function lessEqual(a: Operand, b: Operand, options?: Options): Tensor;
/** 1 where a > b, as uint8. */
export function greater(a: Operand, b: Operand, options?: Options): Tensor;
/** 1 where a ≥ b, as uint8. */
export function greaterEqual(a: Operand, b: Operand, options?: Options): Tensor;
/** a & b, of integers. */
export function bitwiseAnd(a: Operand, b: Operand, options?: Options): Tensor;
/** a | b, of integers. */
export function bitwiseOr(a: Operand, b: Operand, options?: Options): Tensor;
/** a ^ b, of integers. */
export function bitwiseXor(a: Operand, b: Operand, options?: Options): Tensor;
/** a << b. A count outside the type's width gives 0. */
export function shiftLeft(a: Operand, b: Operand, options?: Options): Tensor;
/** a >> b, keeping the sign. A count outside the type's width shifts every bit out. */
export function shiftRight(a: Operand, b: Operand, options?: Options): Tensor;
/** -x. */
export function negative(x: TensorLike, options?: Options): Tensor;
/** The magnitude. */
export function abs(x: TensorLike, options?: Options): Tensor;
/** The nearest whole number, and at a half the even one. */
export function round(x: TensorLike, options?: Options): Tensor;
/** The square root. */
export function sqrt(x: TensorLike, options?: Options): Tensor;
/** e to the power x. */
export function exp(x: TensorLike, options?: Options): Tensor;
/** The natural logarithm. */
export function log(x: TensorLike, options?: Options): Tensor;
/** The error function. */
export function erf(x: TensorLike, options?: Options): Tensor;
/** x, or 0 where it is negative. */
export function relu(x: TensorLike, options?: Options): Tensor;
/** 1 / (1 + e^-x). */
export function sigmoid(x: TensorLike, options?: Options): Tensor;
/** The hyperbolic tangent. */
export function tanh(x: TensorLike, options?: Options): Tensor;
/** The exact GELU, by the error function. */
export function gelu(x: TensorLike, options?: Options): Tensor;
/** A contiguous copy, or a copy into `out`. */
export function copy(x: TensorLike, options?: Options): Tensor;
/** x, kept from `low` to `high`. */
export function clip(x: Operand, low: Operand, high: Operand, options?: Options): Tensor;
/** a where `test`, which holds bytes, is not 0, and b elsewhere. */
export function where(test: TensorLike, a: Operand, b: Operand, options?: Options): Tensor;
/** Converts as a store into a typed array does. */
export function cast(x: TensorLike, type: TypeLike, options?: Options): Tensor;
/** The sum, which for integers has 64 bits. */
export function sum(x: TensorLike, options?: ReduceOptions): Tensor;
/** The mean, which for integers is float64. */
export function mean(x: TensorLike, options?: ReduceOptions): Tensor;
/** The least, or NaN. */
export function min(x: TensorLike, options?: ReduceOptions): Tensor;
/** The greatest, or NaN. */
export function max(x: TensorLike, options?: ReduceOptions): Tensor;
/** Where the first NaN or else the first least is, as int64. */
export function argmin(x: TensorLike, options?: ReduceOptions): Tensor;
/** Where the first NaN or else the first greatest is, as int64. */
export function argmax(x: TensorLike, options?: ReduceOptions): Tensor;
/** Running sums along an axis, or by default through all elements. */
export function cumsum(x: TensorLike, options?: Options & Along): Tensor;
/** A stable sort, by default along the last axis. NaN is the greatest. */
export function sort(x: TensorLike, options?: Options & Along & { descending?: boolean }): Tensor;
/** The positions that `sort` would take its elements from, as int64. */
export function argsort(
  x: TensorLike,
  options?: Options & Along & { descending?: boolean },
): Tensor;
/** The k largest in order, or the k smallest, by default along the last axis. */
export function topk(
  x: TensorLike,
  k: number,
  options?: Options<Outs<'values' | 'indices'>> & Along & { largest?: boolean },
): Record<'values' | 'indices', Tensor>;
/** For each index, that element of its own line, by default along the last axis. */
export function gather(x: TensorLike, indices: TensorLike, options?: Options & Along): Tensor;
/** For each index, that whole slice, by default along the first axis. */
export function take(x: TensorLike, indices: TensorLike, options?: Options & Along): Tensor;
/** Joins tensors, by default along the first axis. */
export function concat(tensors: readonly TensorLike[], options?: Options & Along): Tensor;
/** Surrounds x with `value`, by default 0. `widths` has `[before, after]` for each axis. */
export function pad(
  x: TensorLike,
  widths: readonly Shape[],
  options?: Options & { value?: number | bigint },
): Tensor;
/** Random numbers from `low` up to `high`: by default, from 0 up to 1. */
export function uniform(
  shape: Shape,
  options: RandomOptions & { low?: number; high?: number },
): Tensor;
/** Normal random numbers: by default, with a mean of 0 and a deviation of 1. */
export function normal(
  shape: Shape,
  options: RandomOptions & { mean?: number; deviation?: number },
): Tensor;
/** The gradient of `relu`, from its input. */
export function reluBackward(grad: Operand, x: TensorLike, options?: BackwardOptions): Tensor;
/** The gradient of `gelu`, from its input. */
export function geluBackward(grad: Operand, x: TensorLike, options?: BackwardOptions): Tensor;
/** The gradient of `sigmoid`, from its result. */
export function sigmoidBackward(grad: Operand, y: TensorLike, options?: BackwardOptions): Tensor;
/** The gradient of `tanh`, from its result. */
export function tanhBackward(grad: Operand, y: TensorLike, options?: BackwardOptions): Tensor;
/** The product of matrices, as NumPy's: leading axes broadcast, and a vector counts as a row of `a` or a column of `b`. */
export function matmul(a: TensorLike, b: TensorLike, options?: Options & Precision): Tensor;
/** The gradients of `matmul`. */
export function matmulBackward(
  grad: TensorLike,
  a: TensorLike,
  b: TensorLike,
  options?: BackwardOptions<Outs<'a' | 'b'>> & Precision,
): Record<'a' | 'b', Tensor>;
/** Takes [..., inputs] to [..., outputs], by a weight of [outputs, inputs]. */
export function linear(
  x: TensorLike,
  weight: TensorLike,
  options?: Options & Precision & { bias?: TensorLike; activation?: 'relu' | 'gelu' },
): Tensor;
/** The gradients of `linear` with no activation. */
export function linearBackward(
  grad: TensorLike,
  x: TensorLike,
  weight: TensorLike,
  options?: BackwardOptions<Outs<LayerInput>> & Precision,
): Record<LayerInput, Tensor>;
/** Convolves [batch, channels, length] with [outputs, channels / groups, size], as PyTorch does. */
export function conv1d(
  x: TensorLike,
  weight: TensorLike,
  options?: Options & Convolution & { bias?: TensorLike },
): Tensor;
/** The gradients of `conv1d`. */
export function conv1dBackward(
  grad: TensorLike,
  x: TensorLike,
  weight: TensorLike,
  options?: BackwardOptions<Outs<LayerInput>> & Convolution,
): Record<LayerInput, Tensor>;
/** As `conv1d`, over [batch, channels, height, width]. */
export function conv2d(
  x: TensorLike,
  weight: TensorLike,
  options?: Options & Convolution & { bias?: TensorLike },
): Tensor;
/** The gradients of `conv2d`. */
export function conv2dBackward(
  grad: TensorLike,
  x: TensorLike,
  weight: TensorLike,
  options?: BackwardOptions<Outs<LayerInput>> & Convolution,
): Record<LayerInput, Tensor>;
/** The softmax, by default along the last axis. */
export function softmax(x: TensorLike, options?: Options & Along): Tensor;
/** The gradient of `softmax`, from its result. */
export function softmaxBackward(
  grad: TensorLike,
  y: TensorLike,
  options?: BackwardOptions & Along,
): Tensor;
/** The mean loss of scores along the last axis, given the right class for each line. */
export function crossEntropy(logits: TensorLike, labels: TensorLike, options?: Options): Tensor;
/** The gradient of `grad` times `crossEntropy`. */
export function crossEntropyBackward(
  grad: number,
  logits: TensorLike,
  labels: TensorLike,
  options?: BackwardOptions,
): Tensor;
/** Normalizes over the last axes. */
export function layerNorm(
  x: TensorLike,
  options?: Options & LayerNormOptions & { bias?: TensorLike },
): Tensor;
/** The gradients of `layerNorm`. */
export function layerNormBackward(
  grad: TensorLike,
  x: TensorLike,
  options?: BackwardOptions<Outs<LayerInput>> & LayerNormOptions,
): Record<LayerInput, Tensor>;
/** Normalizes each channel of [batch, channels, …]. In training, `mean` and `variance` move by `momentum`, by default 0.1. */
export function batchNorm(
  x: TensorLike,
  options: Options & BatchNormOptions & { bias?: TensorLike; momentum?: number },
): Tensor;
/** The gradients of `batchNorm`. */
export function batchNormBackward(
  grad: TensorLike,
  x: TensorLike,
  options: BackwardOptions<Outs<LayerInput>> & BatchNormOptions,
): Record<LayerInput, Tensor>;
/** The greatest in each window of [batch, channels, length] or [batch, channels, height, width]. */
export function maxPool(x: TensorLike, options: Options & Window): Tensor;
/** The gradient of `maxPool`. */
export function maxPoolBackward(
  grad: TensorLike,
  x: TensorLike,
  options: BackwardOptions & Window,
): Tensor;
/** The mean of each such window, in which padding counts as zeros. */
export function averagePool(x: TensorLike, options: Options & Window): Tensor;
/** The gradient of `averagePool`. */
export function averagePoolBackward(
  grad: TensorLike,
  x: TensorLike,
  options: BackwardOptions & Window,
): Tensor;
/** The greatest of each channel, as [batch, channels]. */
export function globalMaxPool(x: TensorLike, options?: Options): Tensor;
/** The gradient of `globalMaxPool`. */
export function globalMaxPoolBackward(
  grad: TensorLike,
  x: TensorLike,
  options?: BackwardOptions,
): Tensor;
/** The mean of each channel, as [batch, channels]. */
export function globalAveragePool(x: TensorLike, options?: Options): Tensor;
/** The gradient of `globalAveragePool`. */
export function globalAveragePoolBackward(
  grad: TensorLike,
  x: TensorLike,
  options?: BackwardOptions,
): Tensor;
