// One step of the wave equation on a torus. `before` becomes the surface after `now`.
__global__ void step(const float *now, float *before, int width, int height) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;
  auto at = [=](int dx, int dy) {
    return now[(y + dy + height) % height * width + (x + dx + width) % width];
  };
  float curvature = at(-1, 0) + at(1, 0) + at(0, -1) + at(0, 1) - 4 * at(0, 0);
  before[y * width + x] = 2 * at(0, 0) - before[y * width + x] + 0.4f * curvature;
}
