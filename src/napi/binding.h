// The functions that JavaScript can call, one list for each source file. lib/native.d.ts types
// them.
#pragma once

#include "napi/call.h"

typedef struct {
  const char *name;
  napi_value (*run)(call_t *call);
} binding_t;

#define BINDING_LISTS(X) \
  X(loader)              \
  X(raw)                 \
  X(instance)            \
  X(table)               \
  X(reclaim)             \
  X(device)              \
  X(memory)              \
  X(allocator)           \
  X(host_memory)         \
  X(foreign_memory)      \
  X(host_reference)      \
  X(ipc)                 \
  X(shareable)           \
  X(socket)              \
  X(stream)              \
  X(event)               \
  X(wait)                \
  X(copy)                \
  X(transfer)            \
  X(compiler)            \
  X(module)              \
  X(kernel)              \
  X(graph)               \
  X(profiler)            \
  X(nccl)                \
  X(gl_context)          \
  X(gl_interop)          \
  X(gl_draw)

#define X(list) extern const binding_t list##_bindings[];
BINDING_LISTS(X)
#undef X
