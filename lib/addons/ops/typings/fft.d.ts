import type { DeviceOptions } from '../../../../index.js';
import type { Along, Options, Real, Same, TensorLike, TypeLike } from './common.js';
import type { Floats } from './elements.js';
import type { Tensor } from './tensor.js';

/** Which direction is divided by the size: by default the inverse. `'ortho'` splits that between both. */
export type FftNorm = 'backward' | 'ortho' | 'forward';

/** Options of a transform along one axis, by default the last. */
export interface FftOptions extends Options, Along {
  /** The signal's length. The input is cut, or padded with zeros, to suit it. */
  n?: number;
  /** How the result is scaled. */
  norm?: FftNorm;
}

/** Options of a transform along several axes. */
export interface FftnOptions extends Options {
  /** The signal's length along each of the axes, or -1 for the default. */
  s?: readonly number[];
  /** By default all, or as many of the last as `s` has sizes. */
  axes?: number | readonly number[];
  /** How the result is scaled. */
  norm?: FftNorm;
}

/** Options of `fftfreq` and `rfftfreq`. */
export interface FrequencyOptions extends Options, DeviceOptions {
  /** The spacing of the samples, by default 1. */
  d?: number;
  /** float32, which is the default, or float64. */
  type?: TypeLike;
}

/**
 * Discrete Fourier transforms, which need cuFFT and a real GPU. A complex tensor has a last axis of 2,
 * which a transform's `axis` and `axes` do not count. Integers give float64, and 16-bit floats float32.
 */
export const fft: {
  /** The transform of complex values. */
  fft<X extends TensorLike>(x: X, options?: FftOptions): Real<X>;
  /** The inverse of `fft`. */
  ifft<X extends TensorLike>(x: X, options?: FftOptions): Real<X>;
  /** The transform of real values, without the negative frequencies. */
  rfft<X extends TensorLike>(x: X, options?: FftOptions): Real<X>;
  /** The inverse of `rfft`. Without `n`, the signal's length is taken to be even. */
  irfft<X extends TensorLike>(x: X, options?: FftOptions): Real<X>;
  /** `fft` along several axes. */
  fftn<X extends TensorLike>(x: X, options?: FftnOptions): Real<X>;
  /** The inverse of `fftn`. */
  ifftn<X extends TensorLike>(x: X, options?: FftnOptions): Real<X>;
  /** `rfft` along the last of the axes, and `fft` along the others. */
  rfftn<X extends TensorLike>(x: X, options?: FftnOptions): Real<X>;
  /** The inverse of `rfftn`. */
  irfftn<X extends TensorLike>(x: X, options?: FftnOptions): Real<X>;
  /** The frequency of each result of `fft`, for n samples. */
  fftfreq(n: number, options?: FrequencyOptions): Tensor<Floats>;
  /** The frequency of each result of `rfft`, for n samples. */
  rfftfreq(n: number, options?: FrequencyOptions): Tensor<Floats>;
  /** Moves frequency zero to the middle, by default of every axis. For complex values, give `axes`. */
  fftshift<X extends TensorLike>(
    x: X,
    options?: Options & { axes?: number | readonly number[] },
  ): Same<X>;
  /** The inverse of `fftshift`. */
  ifftshift<X extends TensorLike>(
    x: X,
    options?: Options & { axes?: number | readonly number[] },
  ): Same<X>;
};
