// Code that is loaded on a device.
#pragma once

#include "memory/usage.h"

typedef struct {
  object_t object;
  CUmodule handle;
  // Somebody else loaded it, and will unload it.
  bool is_borrowed;
  // Every launch of one of its kernels.
  usage_t usage;
} module_t;

// Enters the module's context.
module_t *arg_module(call_t *call, int index);
