// Primary contexts, and each thread's stack of current ones.

#include "emulator/emulator.h"

#define STACK_LIMIT 256

static _Thread_local context_t *stack[STACK_LIMIT];
static _Thread_local int depth;

CUresult current_context(context_t **context) {
  if (depth == 0) return CUDA_ERROR_INVALID_CONTEXT;
  *context = stack[depth - 1];
  if ((*context)->fault) return (*context)->fault;
  return (*context)->is_active ? CUDA_SUCCESS : CUDA_ERROR_CONTEXT_IS_DESTROYED;
}

CUresult emulated_cuDevicePrimaryCtxRetain(CUcontext *pctx, CUdevice dev) {
  context_t *context = context_of_device(dev);
  if (!context) return CUDA_ERROR_INVALID_DEVICE;
  if (context->fault) return context->fault;
  context->is_active = true;
  *pctx = context;
  return CUDA_SUCCESS;
}

CUresult emulated_cuDevicePrimaryCtxSetFlags(CUdevice dev, unsigned flags) {
  context_t *context = context_of_device(dev);
  if (!context) return CUDA_ERROR_INVALID_DEVICE;
  unsigned schedule = flags & CU_CTX_SCHED_MASK;
  if (flags & ~CU_CTX_FLAGS_MASK || flags & CU_CTX_MAP_HOST || schedule & (schedule - 1)) {
    return CUDA_ERROR_INVALID_VALUE;
  }
  context->flags = flags;
  return CUDA_SUCCESS;
}

CUresult emulated_cuDevicePrimaryCtxGetState(CUdevice dev, unsigned *flags, int *active) {
  context_t *context = context_of_device(dev);
  if (!context) return CUDA_ERROR_INVALID_DEVICE;
  *flags = context->flags;
  *active = context->is_active;
  return CUDA_SUCCESS;
}

CUresult emulated_cuCtxGetCurrent(CUcontext *pctx) {
  *pctx = depth > 0 ? stack[depth - 1] : NULL;
  return CUDA_SUCCESS;
}

CUresult emulated_cuCtxPushCurrent(CUcontext ctx) {
  if (device_of_context(ctx) < 0) return CUDA_ERROR_INVALID_CONTEXT;
  if (depth == STACK_LIMIT) return CUDA_ERROR_OUT_OF_MEMORY;
  stack[depth++] = ctx;
  return CUDA_SUCCESS;
}

CUresult emulated_cuCtxPopCurrent(CUcontext *pctx) {
  if (depth == 0) return CUDA_ERROR_INVALID_CONTEXT;
  depth--;
  if (pctx) *pctx = stack[depth];
  return CUDA_SUCCESS;
}

CUresult emulated_cuCtxSetCurrent(CUcontext ctx) {
  if (ctx && device_of_context(ctx) < 0) return CUDA_ERROR_INVALID_CONTEXT;
  if (depth > 0) depth--;
  return ctx ? emulated_cuCtxPushCurrent(ctx) : CUDA_SUCCESS;
}

CUresult emulated_cuCtxGetDevice(CUdevice *device) {
  context_t *context;
  CUresult status = current_context(&context);
  if (status == CUDA_SUCCESS) *device = device_of_context(context);
  return status;
}

static CUresult set_peer_access(const context_t *peer, bool enabled) {
  context_t *context;
  CUresult status = current_context(&context);
  if (status != CUDA_SUCCESS) return status;
  if (device_of_context(peer) < 0 || !peer->is_active) return CUDA_ERROR_INVALID_CONTEXT;
  if (enabled && peer == context) return CUDA_ERROR_PEER_ACCESS_UNSUPPORTED;

  unsigned bit = 1U << peer->physical;
  if ((bool)(context->peers & bit) == enabled) {
    return enabled ? CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED : CUDA_ERROR_PEER_ACCESS_NOT_ENABLED;
  }
  context->peers ^= bit;
  return CUDA_SUCCESS;
}

CUresult emulated_cuCtxEnablePeerAccess(CUcontext peerContext, unsigned Flags) {
  return Flags != 0 ? CUDA_ERROR_INVALID_VALUE : set_peer_access(peerContext, true);
}

CUresult emulated_cuCtxDisablePeerAccess(CUcontext peerContext) {
  return set_peer_access(peerContext, false);
}
