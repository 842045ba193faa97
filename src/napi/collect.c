// A forced collection blocks for as long as the heap takes to mark, and gains nothing in a program
// that disposes. So a budget starts with a high limit, and takes the low one only while forced
// collections keep showing that the program drops resources.

#include "napi/collect.h"

#include "napi/binding.h"
#include "napi/table.h"

// Far above any limit that V8 sets itself, so that reporting it collects at once.
#define PRESSURE ((int64_t)256 << 30)
// Each resource also costs host memory, which a limit in device bytes would not bound.
#define HIGH_COUNT_LIMIT ((size_t)1 << 20)
// Freeing this share of the low limit shows that the program drops resources.
#define WORTHWHILE_DIVISOR 4

static const size_t low_limits[BUDGET_COUNT] = {
    [BUDGET_DEVICE] = GIB,
    [BUDGET_HOST] = 256 * MIB,
    [BUDGET_HANDLES] = 64 * MIB,
};

static atomic_size_t device_capacity;

void collect_note_device(size_t total_memory) {
  device_capacity += total_memory;
}

// A scope will dispose what is made inside it, so there a large total is even less likely to be
// garbage. It may still be, since a scope does not keep a dropped array from being collected.
static size_t high_limit(const instance_t *instance, budget_kind_t kind) {
  if (kind == BUDGET_DEVICE) return device_capacity / 4 * (instance->is_in_scope ? 3 : 2);
  return instance->is_in_scope ? 4 * GIB : GIB;
}

void collect_garbage(call_t *call) {
  int64_t total;
  if (napi_adjust_external_memory(call->env, PRESSURE, &total) == napi_ok) {
    napi_adjust_external_memory(call->env, -PRESSURE, &total);
  }
  // What is needed may be held by an earlier load of the JavaScript, which will never run again.
  LIST_FOR_EACH (item, thread_instances()) {
    instance_t *instance = CONTAINER_OF(item, instance_t, thread_link);
    table_sweep(&(call_t){.env = instance->table.env, .instance = instance});
  }
}

// `exceeded` is the budget that called for the collection, or BUDGET_COUNT if none did.
static void collect_and_set_limits(call_t *call, budget_kind_t exceeded) {
  budget_t *budgets = call->instance->budgets;
  size_t held_before[BUDGET_COUNT];
  for (int kind = 0; kind < BUDGET_COUNT; kind++) held_before[kind] = budgets[kind].held;
  collect_garbage(call);

  for (budget_kind_t kind = 0; kind < BUDGET_COUNT; kind++) {
    budget_t *budget = &budgets[kind];
    if (held_before[kind] - budget->held >= low_limits[kind] / WORTHWHILE_DIVISOR) {
      budget->finds_garbage = true;
    } else if (kind == exceeded) {
      budget->finds_garbage = false;
    }
    // Growing with what is really in use keeps the number of collections logarithmic.
    size_t allowance = budget->held + budget->held / 2;
    budget->allowance = budget->finds_garbage ? allowance : MAX(allowance, budget->allowance);
  }
}

void collect_for_shortage(call_t *call) {
  collect_and_set_limits(call, BUDGET_COUNT);
}

void collect_if_due(call_t *call, budget_kind_t kind) {
  const budget_t *budget = &call->instance->budgets[kind];
  if (budget->held <= low_limits[kind] + budget->allowance) return;
  if (budget->finds_garbage || budget->held > high_limit(call->instance, kind) ||
      budget->count > HIGH_COUNT_LIMIT) {
    collect_and_set_limits(call, kind);
  }
}

// setInScope(yes): whether a scope() is open.
static napi_value set_in_scope(call_t *call) {
  call->instance->is_in_scope = arg_bool(call, 0);
  return NULL;
}

const binding_t collect_bindings[] = {{"setInScope", set_in_scope}, {0}};
