struct Point {
  float x, y, z;
  float red, green, blue;
};

// Turns each point about the z axis. With shear, inner orbits are faster, as in a galaxy.
__global__ void orbit(Point *moved, const Point *points, unsigned count, float radians,
                      float shear) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count) return;

  Point point = points[i];
  float angle = -radians * (1 + shear / (hypotf(point.x, point.y) + 0.2f));
  moved[i] = point;
  moved[i].x = point.x * cosf(angle) - point.y * sinf(angle);
  moved[i].y = point.x * sinf(angle) + point.y * cosf(angle);
}
