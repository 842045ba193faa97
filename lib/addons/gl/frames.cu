// Each thread swaps one unit of a pixel with its mirror image, so `out` may be `source`.
template <class Unit>
__global__ void mirror(const void *source, void *out, unsigned width, unsigned height,
                       unsigned units_per_pixel, bool flip_x, bool flip_y) {
  size_t i = blockIdx.x * size_t{blockDim.x} + threadIdx.x;
  size_t pixel = i / units_per_pixel;
  size_t x = pixel % width;
  size_t y = pixel / width;
  if (y >= height) return;

  size_t partner = (flip_y ? height - 1 - y : y) * width + (flip_x ? width - 1 - x : x);
  size_t j = partner * units_per_pixel + i % units_per_pixel;
  if (i > j) return;
  Unit first = static_cast<const Unit *>(source)[i];
  Unit second = static_cast<const Unit *>(source)[j];
  static_cast<Unit *>(out)[i] = second;
  static_cast<Unit *>(out)[j] = first;
}

// Each thread takes a square of 2 x 2 pixels, or what there is of it at an odd edge. `red` is that
// channel's place in a pixel, and kr and kb are the weights of red and blue in luma.
__global__ void to_yuv420(const unsigned char *source, unsigned char *out, unsigned width,
                          unsigned height, int red, float kr, float kb, bool interleave) {
  size_t across = (width + 1) / 2;
  size_t squares = across * ((height + 1) / 2);
  size_t square = blockIdx.x * size_t{blockDim.x} + threadIdx.x;
  if (square >= squares) return;

  float blue_excess = 0;
  float red_excess = 0;
  int count = 0;
  for (int corner = 0; corner < 4; corner++) {
    size_t x = square % across * 2 + corner % 2;
    size_t y = square / across * 2 + corner / 2;
    if (x >= width || y >= height) continue;
    const unsigned char *pixel = source + 4 * (y * width + x);
    float luma = kr * pixel[red] + (1 - kr - kb) * pixel[1] + kb * pixel[2 - red];
    out[y * width + x] = static_cast<unsigned char>(16.5f + luma * (219.0f / 255));
    blue_excess += pixel[2 - red] - luma;
    red_excess += pixel[red] - luma;
    count++;
  }

  unsigned char *chroma = out + size_t{width} * height;
  float scale = 112.0f / 255 / count;
  chroma[interleave ? 2 * square : square] =
      static_cast<unsigned char>(128.5f + scale * blue_excess / (1 - kb));
  chroma[interleave ? 2 * square + 1 : squares + square] =
      static_cast<unsigned char>(128.5f + scale * red_excess / (1 - kr));
}
