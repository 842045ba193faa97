// Each block counts in shared memory, and adds its counts to the totals at the end.
// It needs blocks of 256 threads.
__global__ void count(const uint8_t *bytes, unsigned length, unsigned long long *totals) {
  __shared__ unsigned own[256];
  own[threadIdx.x] = 0;
  __syncthreads();
  unsigned stride = gridDim.x * blockDim.x;
  for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < length; i += stride) {
    atomicAdd(&own[bytes[i]], 1u);
  }
  __syncthreads();
  atomicAdd(&totals[threadIdx.x], static_cast<unsigned long long>(own[threadIdx.x]));
}
