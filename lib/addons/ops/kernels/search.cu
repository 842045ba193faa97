// Binary search in a sorted line, for several values at once so that a thread's loads overlap.

#include "elements.cuh"

// The order of `sort`, in which NaN is the greatest.
template <class T>
__device__ inline bool is_before(T a, T b) {
  return a < b || (is_nan(b) && !is_nan(a));
}

// How the result follows from a value's place.
enum Wanted { LEFT, RIGHT, FOUND, BIN };

// A BIN lies between two edges, and the last includes its end. Other values get the bin after that.
template <Wanted What, class T, class Out, class Sorted, class In>
__global__ void search(Int count, Int length, Out *out, const Sorted *sorted, const In *in) {
  const Int first = Int(blockIdx.x) * BLOCK * LOOKUP_ROUNDS + threadIdx.x;
  T values[LOOKUP_ROUNDS];
  Int places[LOOKUP_ROUNDS] = {};
#pragma unroll
  for (int k = 0; k < LOOKUP_ROUNDS; k++)
    values[k] = T(widen(in[min(first + k * BLOCK, count - 1)]));
  const auto at = [&](Int place) { return T(widen(sorted[place])); };
  const auto passes = [&](T value, Int place) {
    return What == RIGHT || What == BIN ? !is_before(value, at(place))
                                        : is_before(at(place), value);
  };
  // The place is from places[k] to places[k] + left. Every thread takes as many steps.
  for (Int left = length; left > 0; left /= 2) {
    const Int step = (left + 1) / 2;
#pragma unroll
    for (int k = 0; k < LOOKUP_ROUNDS; k++)
      places[k] += passes(values[k], places[k] + step - 1) ? step : 0;
  }
#pragma unroll
  for (int k = 0; k < LOOKUP_ROUNDS; k++) {
    Int result = places[k];
    if constexpr (What == FOUND) result = result < length && at(result) == values[k];
    if constexpr (What == BIN)
      result =
          result == 0 ? length - 1 : result - 1 - (result == length && at(length - 1) == values[k]);
    if (first + k * BLOCK < count) out[first + k * BLOCK] = Out(result);
  }
}
