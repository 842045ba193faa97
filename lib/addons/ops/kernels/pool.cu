// Pooling over [planes, height, width]. Each thread gathers one result, so none needs an atomic.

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
};

// Either of `out` and `winners`, which gets each maximum's place in its plane, may be null.
template <class T, class In>
__global__ void pool(Int count, Window window, bool is_max, In *out, Int *winners, const In *in) {
  const Int i = thread_index();
  if (i >= count) return;
  const Side rows = window.y, columns = window.x;
  const Int row = i / columns.output % rows.output, column = i % columns.output;
  const In *plane = in + i / (rows.output * columns.output) * rows.input * columns.input;
  T result = 0;
  Int winner = -1;
  for (Int y = rows.first_input(row); y < rows.end_input(row); y++) {
    for (Int x = columns.first_input(column); x < columns.end_input(column); x++) {
      const T value = widen(plane[y * columns.input + x]);
      if (!is_max) {
        result += value;
      } else if (winner < 0 || value > result || is_nan(value)) {
        result = value;
        winner = y * columns.input + x;
      }
    }
  }
  if (out) store(out[i], is_max ? result : result / T(rows.size * columns.size));
  if (winners) winners[i] = winner;
}

// With no winners, it is the average's.
template <class T, class In>
__global__ void pool_backward(Int count, Window window, In *out, const In *grad,
                              const Int *winners) {
  const Int i = thread_index();
  if (i >= count) return;
  const Side rows = window.y, columns = window.x;
  const Int place = i % (rows.input * columns.input);
  const Int row = place / columns.input, column = place % columns.input;
  const Int plane = i / (rows.input * columns.input) * rows.output * columns.output;
  T sum = 0;
  for (Int y = rows.first_output(row); y < rows.end_output(row); y++) {
    for (Int x = columns.first_output(column); x < columns.end_output(column); x++) {
      const Int at = plane + y * columns.output + x;
      if (!winners || winners[at] == place) sum += widen(grad[at]);
    }
  }
  store(out[i], winners ? sum : sum / T(rows.size * columns.size));
}
