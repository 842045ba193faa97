// Each block adds up its share in shared memory, halving the number of partial sums at each step.
// The block's size must be a power of two.
__global__ void sum(const uint32_t *values, size_t count, unsigned long long *total) {
  extern __shared__ unsigned long long partial[];

  unsigned long long own = 0;
  size_t stride = size_t{gridDim.x} * blockDim.x;
  for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += stride) own += values[i];
  partial[threadIdx.x] = own;

  for (unsigned half = blockDim.x / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) partial[threadIdx.x] += partial[threadIdx.x + half];
  }
  if (threadIdx.x == 0) atomicAdd(total, partial[0]);
}
