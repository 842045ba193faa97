#include <cuda_fp16.h>

// A warp for each row: its dot product with the query.
__global__ void score(const __half *rows, const float *query, int count, int width, float *scores) {
  size_t row = (blockIdx.x * size_t{blockDim.x} + threadIdx.x) / 32;
  if (row >= count) return;
  float sum = 0;
  for (int i = threadIdx.x % 32; i < width; i += 32)
    sum += __half2float(rows[row * width + i]) * query[i];
  for (int step = 16; step > 0; step /= 2) sum += __shfl_down_sync(~0u, sum, step);
  if (threadIdx.x % 32 == 0) scores[row] = sum;
}
