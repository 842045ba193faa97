#include "stream/reclaim.h"

#include "memory/allocator.h"
#include "napi/binding.h"
#include "stream/reaper.h"

// Far above any limit that V8 sets itself, so that reporting it collects at once.
#define PRESSURE ((int64_t)256 << 30)

static const size_t first_limits[BUDGET_COUNT] = {
    [BUDGET_DEVICE] = GIB,
    [BUDGET_HOST] = 256 * MIB,
    [BUDGET_HANDLES] = 64 * MIB,
};

void collect_garbage(call_t *call) {
  int64_t total;
  if (napi_adjust_external_memory(call->env, PRESSURE, &total) == napi_ok) {
    napi_adjust_external_memory(call->env, -PRESSURE, &total);
  }
  table_sweep(call);

  // Growing with what is really in use keeps the number of collections logarithmic.
  for (int kind = 0; kind < BUDGET_COUNT; kind++) {
    budget_t *budget = &call->instance->budgets[kind];
    budget->limit = budget->held + budget->held / 2;
  }
}

void collect_if_due(call_t *call, budget_kind_t kind) {
  const budget_t *budget = &call->instance->budgets[kind];
  if (budget->held <= first_limits[kind] + budget->limit) return;
  collect_garbage(call);
}

void reclaim_everything(call_t *call) {
  collect_garbage(call);
  // Destroying a graph lets go of its buffers, which then reach the cache.
  reaper_drain();
  for (int i = 0; i < device_count; i++) {
    context_t *context = context_find(&devices[i]);
    if (context) allocator_empty_cache(context);
  }
  reaper_drain();
}

bool reclaim_after_failure(call_t *call) {
  if (call->status != CUDA_ERROR_OUT_OF_MEMORY &&
      call->status != CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED) {
    return false;
  }
  call_clear_failure(call);
  reclaim_everything(call);
  return true;
}

static napi_value trim(call_t *call) {
  reclaim_everything(call);
  return NULL;
}

const binding_t reclaim_bindings[] = {{"trim", trim}, {0}};
