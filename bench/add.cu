extern "C" __global__ void add(float *y, const float *x, float by, int length) {
  if (threadIdx.x < length) y[threadIdx.x] += by * x[threadIdx.x];
}
