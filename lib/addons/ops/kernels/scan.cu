// Running sums along the middle axis of [outer, length, inner].

#include "prefix.cuh"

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
  __shared__ T items[BLOCK * SCAN_RUN];
  // Summing goes backwards, and so leaves in the cache what the second pass reads first.
  const unsigned block = out ? blockIdx.x : gridDim.x - 1 - blockIdx.x;
  const Int tile = block % unsigned(tiles);
  const Int start = block / unsigned(tiles) * length + tile * BLOCK * SCAN_RUN;
  const int count = int(min(length - tile * BLOCK * SCAN_RUN, Int(BLOCK * SCAN_RUN)));
  T before = out && tile > 0 ? sums[block - 1] : 0;
  T sum = 0;
#pragma unroll
  for (int k = 0; k < SCAN_RUN; k++) {
    const int i = k * BLOCK + threadIdx.x;
    const T item = i < count ? T(widen(in[start + i])) : 0;
    if (out)
      items[i] = item;
    else
      sum += item;
  }
  if (!out) {
    sum += sum_before(sum);
    if (threadIdx.x == BLOCK - 1) sums[block] = sum;
    return;
  }
  __syncthreads();

  T *run = &items[threadIdx.x * SCAN_RUN];
  for (int i = 0; i < SCAN_RUN; i++) sum += run[i];
  before += sum_before(sum);
  for (int i = 0; i < SCAN_RUN; i++) run[i] = before += run[i];
  __syncthreads();
#pragma unroll
  for (int k = 0; k < SCAN_RUN; k++) {
    const int i = k * BLOCK + threadIdx.x;
    if (i < count) store(out[start + i], items[i]);
  }
}
