#include "stream/reclaim.h"

#include "device/context.h"
#include "napi/binding.h"
#include "napi/collect.h"
#include "stream/reaper.h"

// Empties the caches, and blocks until the driver has back all that was released.
static void return_released(void) {
  // Destroying a graph lets go of its buffers, which then reach the cache.
  reaper_drain();
  for (int i = 0; i < device_count; i++) {
    context_t *context = context_find(&devices[i]);
    if (context) context_empty_cache(context);
  }
  reaper_drain();
}

bool reclaim_after_failure(call_t *call) {
  if (call->status != CUDA_ERROR_OUT_OF_MEMORY &&
      call->status != CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED) {
    return false;
  }
  if (call->reclaim_count == 2) return false;
  call_clear_failure(call);
  if (++call->reclaim_count == 2) collect_for_shortage(call);
  return_released();
  return true;
}

static napi_value trim(call_t *call) {
  collect_garbage(call);
  return_released();
  return NULL;
}

const binding_t reclaim_bindings[] = {{"trim", trim}, {0}};
