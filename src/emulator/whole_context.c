// The calls that act on all of a context's streams and handles at once.

#include "emulator/stream.h"

CUresult emulated_cuDevicePrimaryCtxReset(CUdevice dev) {
  context_t *context = context_of_device(dev);
  if (!context) return CUDA_ERROR_INVALID_DEVICE;
  streams_drain(context);
  handles_destroy_all(context);
  *context = (context_t){.physical = context->physical, .fault = context->fault};
  for (int i = 0; i < visible_device_count(); i++) {
    context_of_device(i)->peers &= ~(1U << context->physical);
  }
  return CUDA_SUCCESS;
}

CUresult emulated_cuCtxSynchronize(void) {
  context_t *context;
  CUresult status = current_context(&context);
  if (status != CUDA_SUCCESS) return status;
  streams_drain(context);
  return context->fault;
}
