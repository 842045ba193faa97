// Gets back what JavaScript dropped without disposing, even inside a loop that never yields.
#pragma once

#include "napi/call.h"
#include "os/os.h"

typedef enum { BUDGET_DEVICE, BUDGET_HOST, BUDGET_HANDLES, BUDGET_COUNT } budget_kind_t;

// What holding a resource costs, which decides how soon a collection is worth its time.
typedef struct {
  budget_kind_t budget;
  size_t bytes;
} cost_t;

typedef struct {
  size_t held;
  size_t limit;
} budget_t;

#define NO_COST ((cost_t){BUDGET_HANDLES, 0})
#define LIGHT_HANDLE_COST ((cost_t){BUDGET_HANDLES, 4 * KIB})
#define HEAVY_HANDLE_COST ((cost_t){BUDGET_HANDLES, 256 * KIB})

// Collects garbage if the kind has grown past its limit. Call it before making a resource.
void collect_if_due(call_t *call, budget_kind_t kind);
// Collects garbage and releases what it finds.
void collect_garbage(call_t *call);
// Also empties the caches, and blocks until the driver has everything back.
void reclaim_everything(call_t *call);
// If the call failed for want of something that reclaiming can supply, forgives it, reclaims, and
// returns true: the caller should try once more.
bool reclaim_after_failure(call_t *call);
