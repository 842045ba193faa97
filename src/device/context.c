#include "device/context.h"

#include <stdlib.h>

#include "napi/collect.h"
#include "napi/core_lock.h"
#include "napi/object.h"
#include "napi/values.h"

device_t devices[MAX_DEVICES];
int device_count;

static os_mutex_t creating = OS_MUTEX_INIT;

bool context_find_devices(call_t *call) {
  int count;
  if (!CU(call, cuDeviceGetCount, &count)) return false;
  count = MIN(count, MAX_DEVICES);
  for (int i = 0; i < count; i++) {
    if (!CU(call, cuDeviceGet, &devices[i].handle, i)) return false;
  }
  device_count = count;
  return true;
}

device_t *arg_device(call_t *call, int index) {
  int ordinal = arg_int(call, index);
  if (call->failed) return NULL;
  if (ordinal >= 0 && ordinal < device_count) return &devices[ordinal];
  fail(call, FAILURE_RANGE, "There is no device %d", ordinal);
  return NULL;
}

context_t *context_find(device_t *device) {
  context_t *context = device->context;
  return context && context->alive ? context : NULL;
}

static context_t *context_create(call_t *call, device_t *device) {
  context_t *context = call_allocate(call, sizeof *context);
  if (!context) return NULL;
  if (!CU(call, cuDeviceTotalMem, &context->total_memory, device->handle) ||
      !CU(call, cuDevicePrimaryCtxRetain, &context->handle, device->handle)) {
    free(context);
    return NULL;
  }
  context->ordinal = (int)(device - devices);
  context->alive = true;
  context->predecessor = device->context;
  if (!context->predecessor) collect_note_device(context->total_memory);
  for (int i = 0; i < SIZE_CLASS_COUNT; i++) list_init(&context->cache[i]);
  list_init(&context->cache_by_age);
  list_init(&context->reset_blockers);
  list_init(&context->spare_markers);
  list_init(&context->spare_staging);
  device->context = context;
  return context;
}

context_t *context_get(call_t *call, device_t *device) {
  context_t *context = context_find(device);
  if (context) return context;

  os_lock(&creating);
  context = context_find(device);
  if (!context) context = context_create(call, device);
  os_unlock(&creating);
  return context;
}

context_t *arg_context(call_t *call, int index) {
  device_t *device = arg_device(call, index);
  context_t *context = device ? context_get(call, device) : NULL;
  return context && context_enter(call, context) ? context : NULL;
}

bool context_enter(call_t *call, context_t *context) {
  if (!context->alive) {
    return fail(call, FAILURE_DISPOSED, "Device %d was reset, which ended everything made on it",
                context->ordinal);
  }
  if (call->context == context) return true;

  CUcontext current;
  if (!CU(call, cuCtxGetCurrent, &current)) return false;
  if (current != context->handle) {
    if (!CU(call, cuCtxSetCurrent, context->handle)) return false;
    // A thread with no context counts as being on device 0. So device 0's context can stay current
    // after the call, which saves switching the next time.
    bool stays = !current && context->ordinal == 0;
    if (!call->must_restore && !stays) {
      call->must_restore = true;
      call->restored = current;
    }
  }
  call->context = context;
  return true;
}

bool context_enter_to_release(call_t *call, context_t *context) {
  return context_enter(call, context) || context->alive;
}

int context_current_ordinal(void) {
  CUcontext current = NULL;
  if (driver.cuCtxGetCurrent(&current) != CUDA_SUCCESS || !current) return 0;

  // Ours are matched by handle, since the driver will not name the device of one that was reset.
  for (int i = 0; i < device_count; i++) {
    context_t *context = devices[i].context;
    if (context && context->handle == current) return i;
  }
  CUdevice handle;
  if (driver.cuCtxGetDevice(&handle) != CUDA_SUCCESS) return 0;
  for (int i = 0; i < device_count; i++) {
    if (devices[i].handle == handle) return i;
  }
  return 0;
}

void context_empty_cache(context_t *context) {
  link_t blocks = LIST_INIT(blocks);
  core_lock();
  for (int i = 0; i < SIZE_CLASS_COUNT; i++) list_take_all(&blocks, &context->cache[i]);
  list_init(&context->cache_by_age);
  context->stats[STAT_CACHED] = 0;
  core_unlock();
  LIST_FOR_EACH (item, &blocks) {
    object_t *block = OBJECT_OF(item, object_t);
    block->class->evict(block);
  }
}

void context_block_reset(context_t *context, reset_blocker_t *blocker, const char *until) {
  blocker->until = until;
  core_lock();
  list_append(&context->reset_blockers, &blocker->link);
  core_unlock();
}

void context_unblock_reset(reset_blocker_t *blocker) {
  core_lock();
  list_remove(&blocker->link);
  core_unlock();
}

bool context_check_can_reset(call_t *call, context_t *context) {
  const link_t *blockers = &context->reset_blockers;
  core_lock();
  const char *until =
      list_is_empty(blockers) ? NULL : CONTAINER_OF(blockers->next, reset_blocker_t, link)->until;
  core_unlock();
  return !until ||
         fail(call, FAILURE_TYPE, "Device %d cannot be reset until %s", context->ordinal, until);
}
