// The algorithms of algorithms.js, as one would write them in CUDA C.

__global__ void add(const float *a, const float *b, float *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = a[i] + b[i];
}

__global__ void reduce(const float *values, float *sums, int n) {
  __shared__ float partial[256];
  int t = threadIdx.x;
  float sum = 0;
  for (int i = blockIdx.x * blockDim.x + t; i < n; i += blockDim.x * gridDim.x) sum += values[i];
  partial[t] = sum;
  for (int half = 128; half > 0; half >>= 1) {
    __syncthreads();
    if (t < half) partial[t] += partial[t + half];
  }
  if (t == 0) sums[blockIdx.x] = partial[0];
}

__global__ void histogram(const unsigned char *bytes, unsigned *counts, int n) {
  __shared__ unsigned own[256];
  int t = threadIdx.x;
  own[t] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + t; i < n; i += blockDim.x * gridDim.x) {
    atomicAdd(&own[bytes[i]], 1);
  }
  __syncthreads();
  atomicAdd(&counts[t], own[t]);
}

__global__ void stencil(const float *a, float *out) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < 1 || y < 1 || x >= SIDE - 1 || y >= SIDE - 1) return;
  int at = y * SIDE + x;
  out[at] = 0.25f * (a[at - 1] + a[at + 1] + a[at - SIDE] + a[at + SIDE]);
}

__global__ void multiply(const float *a, const float *b, float *out) {
  __shared__ float left[32 * 32], right[32 * 32];
  int tx = threadIdx.x, ty = threadIdx.y;
  int x = blockIdx.x * blockDim.x + tx;
  int y = blockIdx.y * blockDim.y + ty;
  float sum = 0;
  for (int start = 0; start < SIDE; start += 32) {
    left[ty * 32 + tx] = a[y * SIDE + start + tx];
    right[ty * 32 + tx] = b[(start + ty) * SIDE + x];
    __syncthreads();
    for (int k = 0; k < 32; k++) sum += left[ty * 32 + k] * right[k * 32 + tx];
    __syncthreads();
  }
  out[y * SIDE + x] = sum;
}

__global__ void attract(const float *bodies, float *forces, int n) {
  __shared__ float tile[4 * 256];
  int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  float x = bodies[4 * i], y = bodies[4 * i + 1], z = bodies[4 * i + 2];
  float fx = 0, fy = 0, fz = 0;
  for (int start = 0; start < n; start += 4 * 256) {
    for (int k = 0; k < 4; k++) tile[k * 256 + t] = bodies[start + k * 256 + t];
    __syncthreads();
    for (int j = 0; j < 256; j++) {
      float dx = tile[4 * j] - x, dy = tile[4 * j + 1] - y, dz = tile[4 * j + 2] - z;
      float inverse = 1 / sqrtf(dx * dx + dy * dy + dz * dz + 0.01f);
      float pull = tile[4 * j + 3] * inverse * inverse * inverse;
      fx += dx * pull, fy += dy * pull, fz += dz * pull;
    }
    __syncthreads();
  }
  forces[3 * i] = fx, forces[3 * i + 1] = fy, forces[3 * i + 2] = fz;
}
