// The part of libcudart that is emulated. Like the real one it is built on the driver, whose
// statuses have the same numbers.

#include <string.h>

#include "emulator/exported.h"

#define ADDRESS(pointer) ((CUdeviceptr)(uintptr_t)(pointer))
// ON_DRIVER initializes the driver before the call. IN_CONTEXT also makes a context current.
#define ON_DRIVER(call) (note(cuInit(0)) ? last_error : note(call))
#define IN_CONTEXT(call) (note(enter_current()) ? last_error : note(call))

static _Thread_local cudaError_t last_error;

static cudaError_t note(CUresult status) {
  if (status != CUDA_SUCCESS && status != CUDA_ERROR_NOT_READY) last_error = (cudaError_t)status;
  return (cudaError_t)status;
}

static int current_device(void) {
  CUcontext context = NULL;
  cuCtxGetCurrent(&context);
  return context ? device_of_context(context) : 0;
}

static CUresult enter(int device) {
  CUcontext context;
  CUresult status = cuDevicePrimaryCtxRetain(&context, device);
  return status ? status : cuCtxSetCurrent(context);
}

static CUresult enter_current(void) {
  CUresult status = cuInit(0);
  return status ? status : enter(current_device());
}

cudaError_t cudaGetLastError(void) {
  cudaError_t error = last_error;
  last_error = cudaSuccess;
  return error;
}

const char *cudaGetErrorString(cudaError_t error) {
  const char *text;
  cuGetErrorString((CUresult)error, &text);
  return text;
}

cudaError_t cudaRuntimeGetVersion(int *runtimeVersion) {
  *runtimeVersion = CUDART_VERSION;
  return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int *count) {
  return ON_DRIVER(cuDeviceGetCount(count));
}

cudaError_t cudaGetDevice(int *device) {
  return ON_DRIVER(cuDeviceGet(device, current_device()));
}

cudaError_t cudaSetDevice(int device) {
  return ON_DRIVER(enter(device));
}

cudaError_t cudaDeviceGetPCIBusId(char *pciBusId, int len, int device) {
  return ON_DRIVER(cuDeviceGetPCIBusId(pciBusId, len, device));
}

cudaError_t cudaDeviceGetByPCIBusId(int *device, const char *pciBusId) {
  return ON_DRIVER(cuDeviceGetByPCIBusId(device, pciBusId));
}

cudaError_t cudaGetDeviceFlags(unsigned *flags) {
  int active;
  cudaError_t error = ON_DRIVER(cuDevicePrimaryCtxGetState(current_device(), flags, &active));
  if (!error) *flags |= cudaDeviceMapHost;
  return error;
}

cudaError_t cudaSetDeviceFlags(unsigned flags) {
  return ON_DRIVER(cuDevicePrimaryCtxSetFlags_v2(current_device(), flags & ~cudaDeviceMapHost));
}

// The fields that programs size their work by. The rest are 0.
cudaError_t cudaGetDeviceProperties(cudaDeviceProp *prop, int device) {
#define READ(name) device_attribute(CU_DEVICE_ATTRIBUTE_##name)
  *prop = (cudaDeviceProp){
      .major = READ(COMPUTE_CAPABILITY_MAJOR),
      .minor = READ(COMPUTE_CAPABILITY_MINOR),
      .multiProcessorCount = READ(MULTIPROCESSOR_COUNT),
      .warpSize = READ(WARP_SIZE),
      .regsPerBlock = READ(MAX_REGISTERS_PER_BLOCK),
      .sharedMemPerBlock = READ(MAX_SHARED_MEMORY_PER_BLOCK),
      .sharedMemPerBlockOptin = READ(MAX_SHARED_MEMORY_PER_BLOCK_OPTIN),
      .maxThreadsPerBlock = READ(MAX_THREADS_PER_BLOCK),
      .maxThreadsDim = {READ(MAX_BLOCK_DIM_X), READ(MAX_BLOCK_DIM_Y), READ(MAX_BLOCK_DIM_Z)},
      .maxGridSize = {READ(MAX_GRID_DIM_X), READ(MAX_GRID_DIM_Y), READ(MAX_GRID_DIM_Z)},
  };
#undef READ
  cudaError_t error = ON_DRIVER(cuDeviceGetName(prop->name, sizeof prop->name, device));
  if (!error) error = note(cuDeviceGetUuid_v2(&prop->uuid, device));
  return error ? error : note(cuDeviceTotalMem_v2(&prop->totalGlobalMem, device));
}

// The devices differ only in their names.
cudaError_t cudaChooseDevice(int *device, const cudaDeviceProp *prop) {
  int count = 0;
  cudaError_t error = cudaGetDeviceCount(&count);
  *device = 0;
  for (int i = 0; i < count && !error; i++) {
    cudaDeviceProp own;
    error = cudaGetDeviceProperties(&own, i);
    if (strncmp(own.name, prop->name, sizeof own.name) == 0) *device = i;
  }
  return error;
}

cudaError_t cudaDeviceReset(void) {
  return ON_DRIVER(cuDevicePrimaryCtxReset_v2(current_device()));
}

cudaError_t cudaDeviceSynchronize(void) {
  return IN_CONTEXT(cuCtxSynchronize());
}

cudaError_t cudaDeviceCanAccessPeer(int *canAccessPeer, int device, int peerDevice) {
  return ON_DRIVER(cuDeviceCanAccessPeer(canAccessPeer, device, peerDevice));
}

cudaError_t cudaDeviceEnablePeerAccess(int peerDevice, unsigned flags) {
  CUcontext peer = NULL;
  cudaError_t error = ON_DRIVER(cuDevicePrimaryCtxRetain(&peer, peerDevice));
  return error ? error : IN_CONTEXT(cuCtxEnablePeerAccess(peer, flags));
}

cudaError_t cudaDeviceDisablePeerAccess(int peerDevice) {
  CUcontext peer = NULL;
  cudaError_t error = ON_DRIVER(cuDevicePrimaryCtxRetain(&peer, peerDevice));
  return error ? error : IN_CONTEXT(cuCtxDisablePeerAccess(peer));
}

cudaError_t cudaMalloc(void **devPtr, size_t size) {
  *devPtr = NULL;
  return IN_CONTEXT(size ? cuMemAlloc_v2((CUdeviceptr *)devPtr, size) : CUDA_SUCCESS);
}

cudaError_t cudaFree(void *devPtr) {
  return IN_CONTEXT(cuMemFree_v2(ADDRESS(devPtr)));
}

cudaError_t cudaMallocHost(void **ptr, size_t size) {
  return IN_CONTEXT(cuMemHostAlloc(ptr, size, 0));
}

cudaError_t cudaFreeHost(void *ptr) {
  return IN_CONTEXT(cuMemFreeHost(ptr));
}

cudaError_t cudaHostRegister(void *ptr, size_t size, unsigned flags) {
  return IN_CONTEXT(cuMemHostRegister_v2(ptr, size, flags));
}

cudaError_t cudaHostUnregister(void *ptr) {
  return IN_CONTEXT(cuMemHostUnregister(ptr));
}

cudaError_t cudaMemGetInfo(size_t *free, size_t *total) {
  return IN_CONTEXT(cuMemGetInfo_v2(free, total));
}

cudaError_t cudaMemcpy(void *dst, const void *src, size_t count, cudaMemcpyKind kind) {
  cudaError_t error = cudaMemcpyAsync(dst, src, count, kind, NULL);
  return error ? error : cudaStreamSynchronize(NULL);
}

cudaError_t cudaMemcpyAsync(void *dst, const void *src, size_t count, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  if (kind > cudaMemcpyDefault) return last_error = cudaErrorInvalidMemcpyDirection;
  return IN_CONTEXT(cuMemcpyAsync(ADDRESS(dst), ADDRESS(src), count, stream));
}

cudaError_t cudaMemset(void *devPtr, int value, size_t count) {
  return cudaMemsetAsync(devPtr, value, count, NULL);
}

cudaError_t cudaMemsetAsync(void *devPtr, int value, size_t count, cudaStream_t stream) {
  return IN_CONTEXT(cuMemsetD8Async(ADDRESS(devPtr), (unsigned char)value, count, stream));
}

cudaError_t cudaIpcGetMemHandle(cudaIpcMemHandle_t *handle, void *devPtr) {
  return IN_CONTEXT(cuIpcGetMemHandle((CUipcMemHandle *)handle, ADDRESS(devPtr)));
}

cudaError_t cudaIpcOpenMemHandle(void **devPtr, cudaIpcMemHandle_t handle, unsigned flags) {
  CUipcMemHandle same;
  memcpy(&same, &handle, sizeof same);
  return IN_CONTEXT(cuIpcOpenMemHandle_v2((CUdeviceptr *)devPtr, same, flags));
}

cudaError_t cudaIpcCloseMemHandle(void *devPtr) {
  return IN_CONTEXT(cuIpcCloseMemHandle(ADDRESS(devPtr)));
}

cudaError_t cudaStreamCreate(cudaStream_t *pStream) {
  return IN_CONTEXT(cuStreamCreate(pStream, 0));
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return IN_CONTEXT(cuStreamDestroy_v2(stream));
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
  return IN_CONTEXT(cuStreamQuery(stream));
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return IN_CONTEXT(cuStreamSynchronize(stream));
}

cudaError_t cudaEventCreate(cudaEvent_t *event) {
  return IN_CONTEXT(cuEventCreate(event, 0));
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return IN_CONTEXT(cuEventRecord(event, stream));
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
  return IN_CONTEXT(cuEventQuery(event));
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return IN_CONTEXT(cuEventSynchronize(event));
}

cudaError_t cudaEventElapsedTime(float *ms, cudaEvent_t start, cudaEvent_t end) {
  return IN_CONTEXT(cuEventElapsedTime(ms, start, end));
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return IN_CONTEXT(cuEventDestroy_v2(event));
}
