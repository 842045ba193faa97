import type {
  Along,
  Mixed,
  Operand,
  Options,
  Outs,
  Real,
  Same,
  Shape,
  TensorLike,
} from './common.js';

/** What a layer with parameters has gradients for. */
export type LayerInput = 'x' | 'weight' | 'bias';

/** Options of the backward functions. */
export interface BackwardOptions<Out = TensorLike> extends Options<Out> {
  /** Adds to what `out` holds. */
  accumulate?: boolean;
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

/** x, or 0 where it is negative. */
export function relu<X extends TensorLike>(x: X, options?: Options): Same<X>;
/** The exact GELU, by the error function. */
export function gelu<X extends TensorLike>(x: X, options?: Options): Real<X>;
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
