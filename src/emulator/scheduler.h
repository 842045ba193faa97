// Runs a grid on one host thread, a block at a time. Each CUDA thread that has to wait for others
// gets a stack of its own, and the rest run as plain calls.
#pragma once

#include "emulator/emulator.h"
#include "emulator/include/kernel_abi.h"

// Returns the fault that ended it, if any. Called without the lock.
CUresult run_grid(const cudajs_module_t *module, const cudajs_kernel_t *kernel, uint3 grid,
                  uint3 block, void **arguments);
