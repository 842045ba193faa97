// The layout of a strided tensor, from its innermost axis. Axes that it lacks have a size of 1.
struct Axes {
  long long sizes[8];
  long long strides[8];
};

__device__ long long offset_of(const Axes &axes, long long index) {
  long long offset = 0;
  for (int axis = 0; axis < 8 && index > 0; axis++) {
    offset += index % axes.sizes[axis] * axes.strides[axis];
    index /= axes.sizes[axis];
  }
  return offset;
}

template <class T>
__device__ void move_as(void *target, long long to, const void *source, long long from) {
  static_cast<T *>(target)[to] = static_cast<const T *>(source)[from];
}

// These kernels wait on the bus, so one for each size of element would only take longer to compile.
__device__ void move_element(void *target, long long to, const void *source, long long from,
                             int bytes) {
  if (bytes == 1) move_as<unsigned char>(target, to, source, from);
  if (bytes == 2) move_as<unsigned short>(target, to, source, from);
  if (bytes == 4) move_as<unsigned>(target, to, source, from);
  if (bytes == 8) move_as<unsigned long long>(target, to, source, from);
}

__device__ long long thread_index() {
  return blockIdx.x * static_cast<long long>(blockDim.x) + threadIdx.x;
}

// Packs `count` elements of a strided tensor, from its element `first` on.
__global__ void gather(void *packed, const void *strided, Axes axes, long long offset,
                       long long first, int count, int bytes) {
  long long i = thread_index();
  if (i < count) move_element(packed, i, strided, offset + offset_of(axes, first + i), bytes);
}

// The reverse of gather.
__global__ void scatter(const void *packed, void *strided, Axes axes, long long offset,
                        long long first, int count, int bytes) {
  long long i = thread_index();
  if (i < count) move_element(strided, offset + offset_of(axes, first + i), packed, i, bytes);
}

// Makes a byte of each bit. Where a bit is 0, that row of `values` is cleared.
__global__ void unpack(const unsigned char *bits, void *bytes, long long count, void *values,
                       long long row_bytes) {
  long long i = thread_index();
  if (i >= count) return;
  unsigned char bit = bits[i / 8] >> (i % 8) & 1;
  static_cast<unsigned char *>(bytes)[i] = bit;
  if (bit) return;
  for (long long j = 0; j < row_bytes; j++) static_cast<char *>(values)[i * row_bytes + j] = 0;
}
