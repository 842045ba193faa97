// The small steps around cuFFT's transforms.

#include "axes.cuh"

// In the spectrum of real values, the planes at frequency zero and at the Nyquist frequency each
// mirror themselves. cuFFT's results are undefined if they do not, while NumPy uses the part that
// does, so this keeps that part. The spectra have the shape [outer, rows, columns, length, inner,
// 2].
template <class T>
__global__ void make_hermitian(Int count, Int rows, Int columns, Int length, Int inner, Int planes,
                               T *spectra) {
  if (thread_index() >= count) return;
  Int rest = thread_index();
  const auto take = [&](Int size) {
    const Int before = rest;
    rest = quotient(before, size);
    return before - rest * size;
  };
  const Int lane = take(inner), frequency = take(planes) * (length - 1);
  const Int column = take(columns), row = take(rows);
  const auto at = [&](Int y, Int x) {
    return spectra + 2 * ((((rest * rows + y) * columns + x) * length + frequency) * inner + lane);
  };
  T *own = at(row, column), *mirror = at(row ? rows - row : 0, column ? columns - column : 0);
  if (own == mirror) own[1] = 0;
  if (own >= mirror) return;
  const T real = own[0] / 2 + mirror[0] / 2, imaginary = own[1] / 2 - mirror[1] / 2;
  own[0] = mirror[0] = real;
  own[1] = imaginary;
  mirror[1] = -imaginary;
}

// The frequencies from `first_negative` on count up to zero.
template <class T>
__global__ void frequencies(Int count, Int first_negative, double step, T *out) {
  const Int i = thread_index();
  if (i < count) out[i] = T(double(i < first_negative ? i : i - count) * step);
}
