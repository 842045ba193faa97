#pragma once

#include "elements.cuh"

// The sum of what the block's earlier threads pass.
template <class T>
__device__ inline T sum_before(T own) {
  __shared__ T warp_sums[BLOCK / 32];
  const int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
  T through = own;
  for (int step = 1; step < 32; step *= 2) {
    const T below = __shfl_up_sync(~0U, through, step);
    if (lane >= step) through += below;
  }
  if (lane == 31) warp_sums[warp] = through;
  // Subtracting `own` would turn an infinity into NaN.
  T before = __shfl_up_sync(~0U, through, 1);
  if (lane == 0) before = 0;
  __syncthreads();
  for (int earlier = 0; earlier < warp; earlier++) before += warp_sums[earlier];
  return before;
}
