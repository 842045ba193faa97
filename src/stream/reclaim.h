// Gets back what JavaScript dropped without disposing, even inside a loop that never yields.
#pragma once

#include "napi/call.h"
#include "os/os.h"

typedef enum { POOL_DEVICE, POOL_HOST, POOL_HANDLES, POOL_COUNT } pool_t;

// What holding a resource costs, which decides how soon a collection is worth its time.
typedef struct {
  pool_t pool;
  size_t bytes;
} cost_t;

typedef struct {
  size_t held;
  size_t limit;
} budget_t;

#define NO_COST ((cost_t){POOL_HANDLES, 0})
#define LIGHT_HANDLE_COST ((cost_t){POOL_HANDLES, 4 * KIB})
#define HEAVY_HANDLE_COST ((cost_t){POOL_HANDLES, 256 * KIB})

// Collects garbage if the pool has grown past its limit. Call it before making a resource.
void reclaim_if_due(call_t *call, pool_t pool);
// Collects garbage and releases what it finds.
void reclaim_garbage(call_t *call);
// Also empties the caches, and blocks until the driver has everything back.
void reclaim_everything(call_t *call);
// If the call failed for want of something that reclaiming can supply, forgives it, reclaims, and
// returns true: the caller should try once more.
bool reclaim_after_failure(call_t *call);
