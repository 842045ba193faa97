// A JavaScript value that owns some memory's bytes, held until the GPU can no longer touch them.
#pragma once

#include "memory/memory.h"

// With `blocks_exit`, the JavaScript thread does not end before the memory does.
bool host_reference_attach(call_t *call, memory_t *memory, napi_value value, bool blocks_exit);
// From any thread: the memory is gone, and the value can be let go.
void host_reference_release(host_reference_t *host_reference);
void host_references_tear_down(call_t *call);
