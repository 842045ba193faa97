// Finds elements in strided tensors. ../parameters.js writes these structs.
#pragma once

#include "elements.cuh"

constexpr int MAX_RANK = 8;
constexpr int MAX_OPERANDS = 8;

// The innermost axis comes first.
struct Axes {
  Int rank;
  Int sizes[MAX_RANK];
  Int strides[MAX_OPERANDS][MAX_RANK];
};

// For a tensor, where its first element is. For a null pointer, the scalar that stands in.
struct Operands {
  union {
    Int whole;
    double real;
  } each[MAX_OPERANDS];
};

// Moves each operand's position on to an element. Unrolling keeps the axes out of local memory.
template <int N>
__device__ inline void locate(const Axes &axes, Int index, Int (&at)[N]) {
#pragma unroll
  for (int axis = 0; axis < MAX_RANK; axis++) {
    if (axis >= axes.rank) break;
    Int digit = index;
    if (axis + 1 < axes.rank) {
      const Int size = axes.sizes[axis];
      index = (digit | size) >> 32 ? digit / size : unsigned(digit) / unsigned(size);
      digit -= index * size;
    }
#pragma unroll
    for (int n = 0; n < N; n++) at[n] += digit * axes.strides[n][axis];
  }
}

template <class T>
__device__ inline T scalar(const Operands &operands, int n) {
  return is_float<T> ? T(operands.each[n].real) : T(operands.each[n].whole);
}

template <class T, class In>
__device__ inline T fetch(const In *in, const Operands &operands, const Int *at, int n) {
  return in ? T(widen(in[operands.each[n].whole + at[n]])) : scalar<T>(operands, n);
}

// Applies a function to the inputs, which are the first operands.
template <class Function, class T, class... In>
__device__ inline auto evaluate(const Operands &operands, const Int *at, const In *...in) {
  int n = 0;
  const T values[] = {fetch<T>(in, operands, at, n++)...};
  return Function::apply(values);
}
