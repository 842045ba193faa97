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

/** The option of products and convolutions. */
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
  /** Applied after the bias. `'geluTanh'` is `gelu` with `{ approximate: 'tanh' }`. */
  activation?: 'relu' | 'gelu' | 'geluTanh';
}

/** The option of `gelu` and its gradient. */
export interface Approximation {
  /** `'tanh'` takes the form that is written with tanh. The default is `'none'`. */
  approximate?: 'none' | 'tanh';
}

/** One number for every side, or for each axis a number or [before, after]. */
export type Padding = number | readonly (number | readonly [before: number, after: number])[];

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
  /** Zeros around x. The default is 0, as `'valid'` is. With `'same'`, y's size is x's over the stride, rounded up. */
  padding?: Padding | 'same' | 'valid';
  /** The distance between the weight's taps. The default is 1. */
  dilation?: number | readonly number[];
  /** Splits the channels into independent groups. As many as channels makes it depthwise. */
  groups?: number;
}

/** Options of the transposed convolutions and their gradients. */
export interface TransposedConvolution extends Convolution {
  /** What is cut from the sides of the result. The default is 0. */
  padding?: Padding;
  /** What is added to the end of the result: less than the stride, or the dilation. The default is 0. */
  outputPadding?: number | readonly number[];
}

/** Options of `crossEntropy` and its gradient. */
export interface LossOptions {
  /** A factor for each class. The mean then divides by the sum of the labels' factors. */
  weight?: TensorLike;
  /** A label whose lines have no loss, and do not count in the mean. By default there is none. */
  ignoreIndex?: number;
  /** `'none'` gives each line's loss, in the shape of the labels. The default is `'mean'`. */
  reduction?: 'mean' | 'sum' | 'none';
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
  /** On each side, less than `size`. The default is 0. */
  padding?: Padding;
  /** Keeps a last window that reaches past the padding, unless it would start past the end of x. */
  ceilMode?: boolean;
}

/** A window that slides, and is averaged. */
export interface AveragedWindow extends Window {
  /** Whether the padding counts as zeros, or not at all. The default is true. */
  countIncludePad?: boolean;
}

/** x, or 0 where it is negative. */
export function relu<X extends TensorLike>(x: X, options?: Options): Same<X>;
/** GELU, by default the exact one. */
export function gelu<X extends TensorLike>(x: X, options?: Options & Approximation): Real<X>;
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
  options?: BackwardOptions & Approximation,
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
/** The product of matrices, as NumPy's: types are promoted, leading axes broadcast, and a vector counts as a row of `a` or a column of `b`. */
export function matmul<A extends TensorLike, B extends TensorLike = A>(
  a: A,
  b: B,
  options?: Options & Precision,
): Mixed<A | B>;
/** The gradients of `matmul`, for floats of one type. */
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
/** As `conv1d`, over [batch, channels, depth, height, width]. */
export function conv3d<X extends TensorLike>(
  x: X,
  weight: TensorLike,
  options?: Options & Convolution & Epilogue,
): Same<X>;
/** The gradients of `conv3d`. */
export function conv3dBackward<X extends TensorLike>(
  grad: X,
  x: TensorLike,
  weight: TensorLike,
  options?: BackwardOptions<Outs<LayerInput>> & Convolution,
): Record<LayerInput, Same<X>>;
/** Spreads [batch, channels, length] by a weight of [channels, outputs / groups, size], as PyTorch does. */
export function convTranspose1d<X extends TensorLike>(
  x: X,
  weight: TensorLike,
  options?: Options & TransposedConvolution & Epilogue,
): Same<X>;
/** The gradients of `convTranspose1d`. */
export function convTranspose1dBackward<X extends TensorLike>(
  grad: X,
  x: TensorLike,
  weight: TensorLike,
  options?: BackwardOptions<Outs<LayerInput>> & TransposedConvolution,
): Record<LayerInput, Same<X>>;
/** As `convTranspose1d`, over [batch, channels, height, width]. */
export function convTranspose2d<X extends TensorLike>(
  x: X,
  weight: TensorLike,
  options?: Options & TransposedConvolution & Epilogue,
): Same<X>;
/** The gradients of `convTranspose2d`. */
export function convTranspose2dBackward<X extends TensorLike>(
  grad: X,
  x: TensorLike,
  weight: TensorLike,
  options?: BackwardOptions<Outs<LayerInput>> & TransposedConvolution,
): Record<LayerInput, Same<X>>;
/** As `convTranspose1d`, over [batch, channels, depth, height, width]. */
export function convTranspose3d<X extends TensorLike>(
  x: X,
  weight: TensorLike,
  options?: Options & TransposedConvolution & Epilogue,
): Same<X>;
/** The gradients of `convTranspose3d`. */
export function convTranspose3dBackward<X extends TensorLike>(
  grad: X,
  x: TensorLike,
  weight: TensorLike,
  options?: BackwardOptions<Outs<LayerInput>> & TransposedConvolution,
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
/** The loss of scores along the last axis, given the right class for each line. By default it is their mean. */
export function crossEntropy<X extends TensorLike>(
  logits: X,
  labels: TensorLike,
  options?: Options & LossOptions,
): Same<X>;
/** The gradient of `grad` times `crossEntropy`. A tensor must have the shape of the loss. */
export function crossEntropyBackward<X extends TensorLike>(
  grad: number | TensorLike,
  logits: X,
  labels: TensorLike,
  options?: BackwardOptions & LossOptions,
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
/** The greatest in each window of [batch, channels, …], which slides along one, two or three axes. */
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
/** The mean of each such window. */
export function averagePool<X extends TensorLike>(
  x: X,
  options: Options & AveragedWindow & ChannelOrder,
): Same<X>;
/** The gradient of `averagePool`. */
export function averagePoolBackward<X extends TensorLike>(
  grad: X,
  x: TensorLike,
  options: BackwardOptions & AveragedWindow,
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
