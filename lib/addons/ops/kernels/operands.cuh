// Finds elements in strided tensors. ../parameters.js writes these structs.
#pragma once

#include "elements.cuh"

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

template <class T, int Width>
struct alignas(sizeof(T) * Width) Pack {
  T items[Width];
};

// One input's values for a pack. An input that stands still gives them all from one element.
template <class T, class In, int Width, int N>
__device__ inline void fetch(T (&values)[Width][N], int n, const In *in, const Operands &operands,
                             Int at, bool stands_still) {
  at += operands.each[n].whole;
  if (Width > 1 && in && !stands_still) {
    const auto pack = *reinterpret_cast<const Pack<In, Width> *>(in + at);
    for (int i = 0; i < Width; i++) values[i][n] = T(widen(pack.items[i]));
  } else {
    const T value = in ? T(widen(in[at])) : scalar<T>(operands, n);
    for (int i = 0; i < Width; i++) values[i][n] = value;
  }
}

// Applies a function to a pack of each input. The inputs are the first operands, and the packs lie
// along the innermost of `axes`, or along every input if that is null.
template <int Width, class Function, class T, class... In>
__device__ inline auto evaluate(const Operands &operands, const Axes *axes, const Int *at,
                                const In *...in) {
  T values[Width][sizeof...(In)];
  int n = 0;
  ((fetch(values, n, in, operands, at[n], axes && axes->strides[n][0] == 0), n++), ...);
  Pack<decltype(Function::apply(values[0])), Width> results;
#pragma unroll
  for (int i = 0; i < Width; i++) results.items[i] = Function::apply(values[i]);
  return results;
}
