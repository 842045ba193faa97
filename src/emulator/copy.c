// Copies and fills.

#include <string.h>

#include "emulator/memory.h"
#include "emulator/stream.h"

typedef struct {
  task_t task;
  uint8_t *to;
  const uint8_t *from;
  size_t bytes;
} copy_task_t;

static void run_copy(task_t *task) {
  copy_task_t *copy = (copy_task_t *)task;
  memmove(copy->to, copy->from, copy->bytes);
  // A GPU corrupts an overlapping copy now and then. Here it happens every time.
  bool overlaps = copy->to < copy->from + copy->bytes && copy->from < copy->to + copy->bytes;
  if (overlaps && copy->to != copy->from) copy->to[copy->bytes / 2] ^= 0xFF;
}

typedef enum { SIDE_INVALID, SIDE_PAGEABLE, SIDE_PINNED, SIDE_DEVICE } side_t;

static side_t side_of(const void *data, size_t bytes, bool must_be_known) {
  const range_t *range = range_holding(data, bytes);
  if (range) return range_is_on_host(range) ? SIDE_PINNED : SIDE_DEVICE;
  return must_be_known || !data || range_overlapping(data, bytes) ? SIDE_INVALID : SIDE_PAGEABLE;
}

static CUresult enqueue_copy(CUstream stream, void *to, bool to_device, const void *from,
                             bool from_device, size_t bytes) {
  CUresult status = stream_resolve(&stream);
  if (status != CUDA_SUCCESS || bytes == 0) return status;
  side_t target = side_of(to, bytes, to_device);
  side_t source = side_of(from, bytes, from_device);
  if (target == SIDE_INVALID || source == SIDE_INVALID) return CUDA_ERROR_INVALID_VALUE;

  copy_task_t copy = {{.run = run_copy}, to, from, bytes};
  status = stream_enqueue(stream, &copy.task, sizeof copy);
  // In these cases the driver blocks, whatever the function's name says.
  bool host_to_host = target != SIDE_DEVICE && source != SIDE_DEVICE;
  if (target == SIDE_PAGEABLE || source == SIDE_PAGEABLE || host_to_host) stream_drain(stream);
  return status;
}

CUresult emulated_cuMemcpyAsync(CUdeviceptr dst, CUdeviceptr src, size_t ByteCount,
                                CUstream hStream) {
  return enqueue_copy(hStream, bytes_at(dst), false, bytes_at(src), false, ByteCount);
}

CUresult emulated_cuMemcpyHtoDAsync(CUdeviceptr dstDevice, const void *srcHost, size_t ByteCount,
                                    CUstream hStream) {
  return enqueue_copy(hStream, bytes_at(dstDevice), true, srcHost, false, ByteCount);
}

CUresult emulated_cuMemcpyDtoHAsync(void *dstHost, CUdeviceptr srcDevice, size_t ByteCount,
                                    CUstream hStream) {
  return enqueue_copy(hStream, dstHost, false, bytes_at(srcDevice), true, ByteCount);
}

typedef struct {
  task_t task;
  uint8_t *to;
  uint32_t value;
  size_t element_bytes;
  size_t row_bytes;
  size_t pitch;
  size_t rows;
  bool is_in_block;
} fill_task_t;

static void fill_row(const fill_task_t *fill, uint8_t *row) {
  if (fill->value == 0 && fill->is_in_block) {
    block_clear(row, fill->row_bytes);
    return;
  }
  memcpy(row, &fill->value, fill->element_bytes);
  for (size_t done = fill->element_bytes; done < fill->row_bytes; done *= 2) {
    size_t rest = fill->row_bytes - done;
    memcpy(row + done, row, rest < done ? rest : done);
  }
}

static void run_fill(task_t *task) {
  fill_task_t *fill = (fill_task_t *)task;
  for (size_t row = 0; row < fill->rows; row++) fill_row(fill, fill->to + row * fill->pitch);
}

static CUresult enqueue_fill(CUstream stream, CUdeviceptr to, uint32_t value, size_t element_bytes,
                             size_t count, size_t pitch, size_t rows) {
  CUresult status = stream_resolve(&stream);
  if (status != CUDA_SUCCESS || count == 0 || rows == 0) return status;
  size_t row_bytes = count * element_bytes;
  const range_t *range = range_holding(bytes_at(to), (rows - 1) * pitch + row_bytes);
  if (!range || (to | pitch) % element_bytes != 0 || (rows > 1 && pitch < row_bytes)) {
    return CUDA_ERROR_INVALID_VALUE;
  }
  fill_task_t fill = {
      {.run = run_fill}, bytes_at(to), value, element_bytes, row_bytes, pitch, rows, range->block,
  };
  return stream_enqueue(stream, &fill.task, sizeof fill);
}

CUresult emulated_cuMemsetD8Async(CUdeviceptr dstDevice, unsigned char uc, size_t N,
                                  CUstream hStream) {
  return enqueue_fill(hStream, dstDevice, uc, 1, N, 0, 1);
}

CUresult emulated_cuMemsetD16Async(CUdeviceptr dstDevice, unsigned short us, size_t N,
                                   CUstream hStream) {
  return enqueue_fill(hStream, dstDevice, us, 2, N, 0, 1);
}

CUresult emulated_cuMemsetD32Async(CUdeviceptr dstDevice, unsigned ui, size_t N, CUstream hStream) {
  return enqueue_fill(hStream, dstDevice, ui, 4, N, 0, 1);
}

CUresult emulated_cuMemsetD2D32Async(CUdeviceptr dstDevice, size_t dstPitch, unsigned ui,
                                     size_t Width, size_t Height, CUstream hStream) {
  return enqueue_fill(hStream, dstDevice, ui, 4, Width, dstPitch, Height);
}
