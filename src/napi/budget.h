// What the resources of one JavaScript thread cost. V8 cannot see that cost, so the addon adds it
// up, and forces a garbage collection when a budget is exceeded.
#pragma once

#include <stdbool.h>

#include "util/macros.h"

typedef enum { BUDGET_DEVICE, BUDGET_HOST, BUDGET_HANDLES, BUDGET_COUNT } budget_kind_t;

// What holding a resource costs, which decides how soon a collection is worth its time.
typedef struct {
  budget_kind_t budget;
  size_t bytes;
} cost_t;

typedef struct {
  size_t held;
  size_t count;
  // What may be held on top of the low limit, because earlier collections found it to be in use.
  size_t allowance;
  // Forced collections have been freeing enough to be worth their time.
  bool finds_garbage;
} budget_t;

#define NO_COST ((cost_t){BUDGET_HANDLES, 0})
#define LIGHT_HANDLE_COST ((cost_t){BUDGET_HANDLES, 4 * KIB})
#define HEAVY_HANDLE_COST ((cost_t){BUDGET_HANDLES, 256 * KIB})
