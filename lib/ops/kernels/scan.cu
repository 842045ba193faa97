// Running sums along the middle axis of [outer, length, inner].

#include "prefix.cuh"

// Odd, so that the threads' runs start in different banks.
constexpr int RUN = 15;

template <class T, class Out, class In>
__global__ void scan_serial(Int lines, Int length, Int inner, Out *out, const In *in) {
  if (thread_index() >= lines) return;
  Int at = thread_index() / inner * length * inner + thread_index() % inner;
  T sum = 0;
  for (Int i = 0; i < length; i++, at += inner) store(out[at], sum += T(widen(in[at])));
}

// A block takes one tile of a row. With no `out`, it gives the tile's sum. With one, `sums` has
// the running sums of the row's tiles.
template <class T, class Out, class In>
__global__ void scan_tiles(Int length, Int tiles, Out *out, const In *in, T *sums) {
  __shared__ T items[BLOCK * RUN];
  const Int tile = blockIdx.x % tiles;
  const Int start = blockIdx.x / tiles * length + tile * BLOCK * RUN;
  const int count = int(min(length - tile * BLOCK * RUN, Int(BLOCK * RUN)));
#pragma unroll
  for (int i = threadIdx.x; i < BLOCK * RUN; i += BLOCK)
    items[i] = i < count ? T(widen(in[start + i])) : 0;
  __syncthreads();

  T *run = &items[threadIdx.x * RUN];
  T sum = 0;
  for (int i = 0; i < RUN; i++) sum += run[i];
  T before = sum_before(sum);
  if (!out) {
    if (threadIdx.x == BLOCK - 1) sums[blockIdx.x] = before + sum;
    return;
  }
  if (tile > 0) before += sums[blockIdx.x - 1];
  for (int i = 0; i < RUN; i++) run[i] = before += run[i];
  __syncthreads();
  for (int i = threadIdx.x; i < count; i += BLOCK) store(out[start + i], items[i]);
}
