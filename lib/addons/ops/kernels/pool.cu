// Pooling over [planes, height, width, depth]. Each thread gathers one result, so none needs an
// atomic.

#include "elements.cuh"

struct Side {
  Int input, output, size, stride, padding;

  __device__ Int first_input(Int at) const {
    return max(at * stride - padding, 0LL);
  }
  __device__ Int end_input(Int at) const {
    return min(at * stride - padding + size, input);
  }
  __device__ Int first_output(Int at) const {
    return at + padding < size ? 0 : (at + padding - size) / stride + 1;
  }
  __device__ Int end_output(Int at) const {
    return min((at + padding) / stride + 1, output);
  }
};

struct Window {
  Side y, x;
  // The channels, if they come last, and otherwise 1.
  Int depth;
};

// Takes the last digit off a number. Dividing 32 bits is several times quicker.
__device__ inline Int take_digit(Int &number, Int base) {
  const Int rest = (number | base) >> 32 ? number / base : unsigned(number) / unsigned(base);
  const Int digit = number - rest * base;
  number = rest;
  return digit;
}

// Either of `out` and `winners`, which gets each maximum's place in its plane, may be null.
template <class T, class In>
__global__ void pool(Int count, Window window, bool is_max, In *out, Int *winners, const In *in) {
  Int plane = thread_index();
  if (plane >= count) return;
  const Side rows = window.y, columns = window.x;
  const Int layer = take_digit(plane, window.depth), column = take_digit(plane, columns.output);
  const Int row = take_digit(plane, rows.output);
  in += plane * rows.input * columns.input * window.depth + layer;
  T result = 0;
  Int winner = -1;
  for (Int y = rows.first_input(row); y < rows.end_input(row); y++) {
    for (Int x = columns.first_input(column); x < columns.end_input(column); x++) {
      const T value = widen(in[(y * columns.input + x) * window.depth]);
      if (!is_max) {
        result += value;
      } else if (winner < 0 || value > result || is_nan(value)) {
        result = value;
        winner = y * columns.input + x;
      }
    }
  }
  if (out) store(out[thread_index()], is_max ? result : result / T(rows.size * columns.size));
  if (winners) winners[thread_index()] = winner;
}

// With no winners, it is the average's. The depth is 1.
template <class T, class In>
__global__ void pool_backward(Int count, Window window, In *out, const In *grad,
                              const Int *winners) {
  Int plane = thread_index();
  if (plane >= count) return;
  const Side rows = window.y, columns = window.x;
  const Int column = take_digit(plane, columns.input), row = take_digit(plane, rows.input);
  T sum = 0;
  for (Int y = rows.first_output(row); y < rows.end_output(row); y++) {
    for (Int x = columns.first_output(column); x < columns.end_output(column); x++) {
      const Int at = (plane * rows.output + y) * columns.output + x;
      if (!winners || winners[at] == row * columns.input + column) sum += widen(grad[at]);
    }
  }
  store(out[thread_index()], winners ? sum : sum / T(rows.size * columns.size));
}
