// What launching a kernel takes, for a single launch and for a sequence of them.
#pragma once

#include "memory/memory.h"

typedef struct kernel kernel_t;

// How many threads a launch has, and how they are grouped.
typedef struct {
  uint32_t grid[3];
  uint32_t block[3];
  // Zeros for none.
  uint32_t cluster[3];
  uint32_t shared_bytes;
  uint32_t is_cooperative;
} launch_shape_t;

extern const object_class_t kernel_class;

// The usage that keeps the kernel's code loaded.
usage_t *kernel_usage(kernel_t *kernel);
// The caller adds the usages afterwards.
bool kernel_enqueue(call_t *call, kernel_t *kernel, const launch_shape_t *shape, CUstream stream,
                    void **parameters);
// A kernel that touched memory out of its device's reach would fault, and so end the context.
bool kernel_can_reach(const context_t *context, const memory_t *memory);
