// Device memory. Whole allocations are cached by size class and never split, so each one can be
// exported and starts at offset 0 of its handle.
#pragma once

#include "memory/memory.h"

extern const memory_kind_t device_memory_kind;

// The contents are whatever was there before. May collect garbage.
memory_t *allocator_take(call_t *call, context_t *context, size_t bytes);
