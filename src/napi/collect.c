#include "napi/collect.h"

#include "napi/table.h"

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
