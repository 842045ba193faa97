#include "stream/reclaim.h"

#include "device/context.h"
#include "napi/binding.h"
#include "napi/collect.h"
#include "stream/reaper.h"

void reclaim_everything(call_t *call) {
  collect_garbage(call);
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
  call_clear_failure(call);
  reclaim_everything(call);
  return true;
}

static napi_value trim(call_t *call) {
  reclaim_everything(call);
  return NULL;
}

const binding_t reclaim_bindings[] = {{"trim", trim}, {0}};
