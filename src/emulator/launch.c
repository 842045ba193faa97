// What a kernel says of itself, and queuing a launch of it.

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

#include "emulator/module.h"
#include "emulator/scheduler.h"
#include "emulator/stream.h"

#define LIMIT(name) ((unsigned)device_attribute(CU_DEVICE_ATTRIBUTE_MAX_##name))
// The host's compiler has no registers to count, so this is nominal.
#define REGISTERS 32
#define BEST_BLOCK 256

typedef struct {
  task_t task;
  context_t *context;
  const cudajs_module_t *module;
  const cudajs_kernel_t *kernel;
  uint3 grid;
  uint3 block;
  alignas(16) uint8_t arguments[];
} launch_task_t;

// With an index one past the last, this is the size of them all.
static size_t parameter_offset(const cudajs_kernel_t *kernel, size_t index) {
  size_t offset = 0;
  for (size_t i = 0; i < kernel->parameter_count; i++) {
    size_t alignment = kernel->parameters[i].alignment;
    offset = (offset + alignment - 1) / alignment * alignment;
    if (i == index) break;
    offset += kernel->parameters[i].size;
  }
  return offset;
}

static void run_launch(task_t *task) {
  launch_task_t *launch = (launch_task_t *)task;
  void *arguments[CUDAJS_MAX_PARAMETERS];
  for (size_t i = 0; i < launch->kernel->parameter_count; i++) {
    arguments[i] = launch->arguments + parameter_offset(launch->kernel, i);
  }
  CUresult fault = run_grid(launch->module, launch->kernel, launch->grid, launch->block, arguments);
  os_lock(&emulator_mutex);
  if (!launch->context->fault) launch->context->fault = fault;
  os_unlock(&emulator_mutex);
}

static bool fits_device(uint3 grid, uint3 block) {
  return grid.x - 1 < LIMIT(GRID_DIM_X) && grid.y - 1 < LIMIT(GRID_DIM_Y) &&
         grid.z - 1 < LIMIT(GRID_DIM_Z) && block.x - 1 < LIMIT(BLOCK_DIM_X) &&
         block.y - 1 < LIMIT(BLOCK_DIM_Y) && block.z - 1 < LIMIT(BLOCK_DIM_Z) &&
         block.x * block.y * block.z <= LIMIT(THREADS_PER_BLOCK);
}

CUresult emulated_cuLaunchKernel(CUfunction f, unsigned gridDimX, unsigned gridDimY,
                                 unsigned gridDimZ, unsigned blockDimX, unsigned blockDimY,
                                 unsigned blockDimZ, unsigned sharedMemBytes, CUstream hStream,
                                 void **kernelParams, void **extra) {
  CUresult status = function_check(f);
  if (status == CUDA_SUCCESS) status = stream_resolve(&hStream);
  if (status != CUDA_SUCCESS) return status;
  if (hStream->handle.context != f->handle.context) return CUDA_ERROR_INVALID_HANDLE;
  if (extra) return CUDA_ERROR_NOT_SUPPORTED;
  uint3 grid = {gridDimX, gridDimY, gridDimZ};
  uint3 block = {blockDimX, blockDimY, blockDimZ};
  if (!fits_device(grid, block) || (int64_t)sharedMemBytes > f->dynamic_shared_limit) {
    return CUDA_ERROR_INVALID_VALUE;
  }

  const cudajs_kernel_t *kernel = f->kernel;
  size_t bytes = sizeof(launch_task_t) + parameter_offset(kernel, kernel->parameter_count);
  launch_task_t *launch = malloc(bytes);
  if (!launch) return CUDA_ERROR_OUT_OF_MEMORY;
  *launch = (launch_task_t){{.run = run_launch}, f->handle.context, f->module, kernel, grid, block};
  for (size_t i = 0; i < kernel->parameter_count; i++) {
    memcpy(launch->arguments + parameter_offset(kernel, i), kernelParams[i],
           kernel->parameters[i].size);
  }
  status = stream_enqueue(hStream, &launch->task, bytes);
  free(launch);
  return status;
}

// Cooperative and cluster launches need blocks that run at once, which the device says it lacks.
CUresult emulated_cuLaunchKernelEx(const CUlaunchConfig *config, CUfunction f, void **kernelParams,
                                   void **extra) {
  if (config->numAttrs > 0) return CUDA_ERROR_NOT_SUPPORTED;
  return emulated_cuLaunchKernel(f, config->gridDimX, config->gridDimY, config->gridDimZ,
                                 config->blockDimX, config->blockDimY, config->blockDimZ,
                                 config->sharedMemBytes, config->hStream, kernelParams, extra);
}

CUresult emulated_cuFuncGetName(const char **name, CUfunction hfunc) {
  CUresult status = function_check(hfunc);
  if (status == CUDA_SUCCESS) *name = hfunc->kernel->symbol;
  return status;
}

CUresult emulated_cuFuncGetParamInfo(CUfunction func, size_t paramIndex, size_t *paramOffset,
                                     size_t *paramSize) {
  CUresult status = function_check(func);
  if (status != CUDA_SUCCESS) return status;
  if (paramIndex >= func->kernel->parameter_count) return CUDA_ERROR_INVALID_VALUE;
  *paramOffset = parameter_offset(func->kernel, paramIndex);
  *paramSize = func->kernel->parameters[paramIndex].size;
  return CUDA_SUCCESS;
}

CUresult emulated_cuFuncGetAttribute(int *pi, CUfunction_attribute attrib, CUfunction hfunc) {
  CUresult status = function_check(hfunc);
  if (status != CUDA_SUCCESS) return status;
  switch (attrib) {
    case CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK: *pi = (int)LIMIT(THREADS_PER_BLOCK); break;
    case CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES: *pi = hfunc->static_shared; break;
    case CU_FUNC_ATTRIBUTE_NUM_REGS: *pi = REGISTERS; break;
    case CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES: *pi = hfunc->dynamic_shared_limit; break;
    default: *pi = 0;
  }
  return attrib < CU_FUNC_ATTRIBUTE_MAX ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult emulated_cuFuncSetAttribute(CUfunction hfunc, CUfunction_attribute attrib, int value) {
  CUresult status = function_check(hfunc);
  if (status != CUDA_SUCCESS) return status;
  if (attrib != CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES || value < 0 ||
      value > (int)LIMIT(SHARED_MEMORY_PER_BLOCK_OPTIN) - hfunc->static_shared) {
    return CUDA_ERROR_INVALID_VALUE;
  }
  hfunc->dynamic_shared_limit = value;
  return CUDA_SUCCESS;
}

CUresult emulated_cuOccupancyMaxPotentialBlockSize(int *minGridSize, int *blockSize,
                                                   CUfunction func,
                                                   CUoccupancyB2DSize blockSizeToDynamicSMemSize,
                                                   size_t dynamicSMemSize, int blockSizeLimit) {
  *minGridSize = device_attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  *blockSize = blockSizeLimit > 0 && blockSizeLimit < BEST_BLOCK ? blockSizeLimit : BEST_BLOCK;
  return function_check(func);
}
