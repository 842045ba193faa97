// Releases resources that JavaScript dropped without disposing them. Finalizers never run inside a
// synchronous loop, so this forces a garbage collection and then sweeps the table of ids.
#pragma once

#include "napi/budget.h"
#include "napi/call.h"

void collect_garbage(call_t *call);
// Collects garbage because something has run out, and learns from what that frees.
void collect_for_shortage(call_t *call);
// Collects garbage if that budget is exceeded. Call it before making a resource.
void collect_if_due(call_t *call, budget_kind_t kind);
// Call once for each device that comes into use. The limit for device memory follows their size.
void collect_note_device(size_t total_memory);
