// Driver functions that only users of the one-to-one bindings call, in terms of the core's.

#include "emulator/exported.h"
#include "emulator/memory.h"

static CUresult then_wait(CUresult queued) {
  return queued == CUDA_SUCCESS ? cuStreamSynchronize(NULL) : queued;
}

CUresult cuMemcpy(CUdeviceptr dst, CUdeviceptr src, size_t ByteCount) {
  return then_wait(cuMemcpyAsync(dst, src, ByteCount, NULL));
}

CUresult cuMemcpyHtoD_v2(CUdeviceptr dstDevice, const void *srcHost, size_t ByteCount) {
  return then_wait(cuMemcpyHtoDAsync_v2(dstDevice, srcHost, ByteCount, NULL));
}

CUresult cuMemcpyDtoH_v2(void *dstHost, CUdeviceptr srcDevice, size_t ByteCount) {
  return then_wait(cuMemcpyDtoHAsync_v2(dstHost, srcDevice, ByteCount, NULL));
}

CUresult cuMemsetD32_v2(CUdeviceptr dstDevice, unsigned ui, size_t N) {
  return cuMemsetD32Async(dstDevice, ui, N, NULL);
}

CUresult cuMemFreeHost(void *p) {
  os_lock(&emulator_mutex);
  CUresult status = range_free(p, 1U << RANGE_PINNED, CUDA_ERROR_INVALID_VALUE);
  os_unlock(&emulator_mutex);
  return status;
}

CUresult cuStreamCreate(CUstream *phStream, unsigned Flags) {
  return cuStreamCreateWithPriority(phStream, Flags, 0);
}

CUresult cuPointerGetAttribute(void *data, CUpointer_attribute attribute, CUdeviceptr ptr) {
  unsigned type = 0;
  CUpointer_attribute names[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE, attribute};
  CUresult status = cuPointerGetAttributes(2, names, (void *[]){&type, data}, ptr);
  bool has_none = attribute == CU_POINTER_ATTRIBUTE_HOST_POINTER && !*(void **)data;
  return status == CUDA_SUCCESS && (type == 0 || has_none) ? CUDA_ERROR_INVALID_VALUE : status;
}
