struct Point {
  float x, y, z;
  float red, green, blue;
};

// Turns each point about the z axis. With shear, inner orbits are faster, as in a galaxy.
__global__ void orbit(Point *points, unsigned count, float radians, float shear) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count) return;

  float x = points[i].x;
  float y = points[i].y;
  float angle = -radians * (1 + shear / (hypotf(x, y) + 0.2f));
  points[i].x = x * cosf(angle) - y * sinf(angle);
  points[i].y = x * sinf(angle) + y * cosf(angle);
}
