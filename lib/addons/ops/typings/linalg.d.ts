import type { Options, Outs, Positions, Real, Same, Summed, TensorLike } from './common.js';

/**
 * Linear algebra on the last two axes, with any others as a batch. Integers give float64, and 16-bit
 * floats give float32. What factors a matrix needs cuSOLVER and a real GPU.
 */
export const linalg: {
  /** The x for which a × x is b. Only a b of one axis is a vector. A singular a fails the work. */
  solve<A extends TensorLike, B extends TensorLike>(a: A, b: B, options?: Options): Real<A | B>;
  /** The inverse. A singular matrix fails the work. */
  inv<X extends TensorLike>(x: X, options?: Options): Real<X>;
  /** The determinant. */
  det<X extends TensorLike>(x: X, options?: Options): Real<X>;
  /** The determinant's sign, and the logarithm of its magnitude, which does not overflow. */
  slogdet<X extends TensorLike>(
    x: X,
    options?: Options<Outs<'sign' | 'logabsdet'>>,
  ): { sign: Real<X>; logabsdet: Real<X> };
  /** The lower factor or the upper one, from that triangle of x. It fails unless x is positive definite. */
  cholesky<X extends TensorLike>(x: X, options?: Options & { upper?: boolean }): Real<X>;
  /** Q has orthonormal columns, and R is upper triangular. The mode is `'reduced'` by default. */
  qr<X extends TensorLike>(
    x: X,
    options?: Options<Outs<'Q' | 'R'>> & { mode?: 'reduced' | 'complete' },
  ): { Q: Real<X>; R: Real<X> };
  /** Ascending eigenvalues of a symmetric x, from its lower triangle, and a column for each. It blocks. */
  eigh<X extends TensorLike>(
    x: X,
    options?: Options<Outs<'eigenvalues' | 'eigenvectors'>>,
  ): { eigenvalues: Real<X>; eigenvectors: Real<X> };
  /** The eigenvalues of `eigh` alone. It blocks. */
  eigvalsh<X extends TensorLike>(x: X, options?: Options): Real<X>;
  /** x as U × diag(S) × Vh, with S descending. U and Vh are square by default. It blocks. */
  svd<X extends TensorLike>(
    x: X,
    options?: Options<Outs<'U' | 'S' | 'Vh'>> & { fullMatrices?: boolean },
  ): { U: Real<X>; S: Real<X>; Vh: Real<X> };
  /** The singular values of `svd` alone. It blocks. */
  svdvals<X extends TensorLike>(x: X, options?: Options): Real<X>;
  /** How many singular values exceed `rtol` times the greatest, as int64. It blocks. */
  matrixRank(x: TensorLike, options?: Options & { rtol?: number }): Positions;
  /** A norm of any order, by default 2, over some axes or all. */
  vectorNorm<X extends TensorLike>(
    x: X,
    options?: Options & { axis?: number | readonly number[]; keepDims?: boolean; ord?: number },
  ): Real<X>;
  /** `ord` is `'fro'` by default, or `'nuc'`, ±1, ±2 or ±Infinity. `'nuc'` and ±2 use `svdvals`. */
  matrixNorm<X extends TensorLike>(
    x: X,
    options?: Options & { keepDims?: boolean; ord?: 'fro' | 'nuc' | number },
  ): Real<X>;
  /** A copy of the diagonal, in x's own type. A positive `offset` goes above the main one. */
  diagonal<X extends TensorLike>(x: X, options?: Options & { offset?: number }): Same<X>;
  /** The sum of that diagonal, in the type that `sum` gives. */
  trace<X extends TensorLike>(x: X, options?: Options & { offset?: number }): Summed<X>;
};
