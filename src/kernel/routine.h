// Work that a sequence can queue in place of a kernel, such as a call of another library.
#pragma once

#include "memory/usage.h"

typedef struct routine routine_t;

// An add-on makes one as the first member of a struct of its own. The reaper destroys it once it is
// idle, and `destroy` has to free the whole struct.
struct routine {
  object_t object;
  usage_t usage;
  // The routine's context is current. Each parameter points at its words, as a kernel's does.
  bool (*enqueue)(call_t *call, CUstream stream, void **parameters);
  void (*destroy)(routine_t *routine, bool context_alive);
};

extern const object_class_t routine_class;
