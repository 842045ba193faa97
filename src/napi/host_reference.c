#include "napi/host_reference.h"

#include <stdlib.h>

#include "api/driver_lock.h"
#include "napi/binding.h"
#include "stream/reaper.h"

struct keepsake {
  link_t link;
  // Null once its JavaScript thread has ended. Guarded by the core lock.
  instance_t *instance;
  napi_ref value;
  bool blocks_exit;
};

bool keepsake_attach(call_t *call, memory_t *memory, napi_value value, bool blocks_exit) {
  keepsake_t *keepsake = call_allocate(call, sizeof *keepsake);
  if (!keepsake || !NAPI(call, napi_create_reference, value, 1, &keepsake->value)) {
    free(keepsake);
    return false;
  }
  keepsake->instance = call->instance;
  keepsake->blocks_exit = blocks_exit;
  memory->keepsake = keepsake;
  core_lock();
  list_append(&call->instance->keepsakes, &keepsake->link);
  core_unlock();
  return true;
}

void keepsake_spend(keepsake_t *keepsake) {
  if (!keepsake) return;
  core_lock();
  instance_t *instance = keepsake->instance;
  if (instance) {
    if (list_is_empty(&instance->spent_keepsakes)) instance_notify(instance, NEWS_OF_KEEPSAKES);
    list_remove(&keepsake->link);
    list_append(&instance->spent_keepsakes, &keepsake->link);
  } else {
    free(keepsake);
  }
  core_unlock();
}

static keepsake_t *take_spent(instance_t *instance) {
  keepsake_t *keepsake = NULL;
  core_lock();
  if (!list_is_empty(&instance->spent_keepsakes)) {
    keepsake = CONTAINER_OF(list_take_first(&instance->spent_keepsakes), keepsake_t, link);
  }
  core_unlock();
  return keepsake;
}

void keepsakes_tear_down(call_t *call) {
  instance_t *instance = call->instance;
  bool must_wait = false;
  core_lock();
  LIST_FOR_EACH (item, &instance->keepsakes) {
    must_wait |= CONTAINER_OF(item, keepsake_t, link)->blocks_exit;
  }
  core_unlock();
  if (must_wait) reaper_drain();

  core_lock();
  LIST_FOR_EACH (item, &instance->keepsakes) {
    keepsake_t *keepsake = CONTAINER_OF(item, keepsake_t, link);
    napi_delete_reference(call->env, keepsake->value);
    keepsake->instance = NULL;
  }
  core_unlock();
  for (keepsake_t *keepsake; (keepsake = take_spent(instance));) {
    napi_delete_reference(call->env, keepsake->value);
    free(keepsake);
  }
}

// takeSpentKeepsake(): one value that is no longer needed, or undefined.
static napi_value take(call_t *call) {
  keepsake_t *keepsake = take_spent(call->instance);
  if (!keepsake) return NULL;
  napi_value value = NULL;
  NAPI(call, napi_get_reference_value, keepsake->value, &value);
  napi_delete_reference(call->env, keepsake->value);
  free(keepsake);
  return value;
}

const binding_t keepsake_bindings[] = {{"takeSpentKeepsake", take}, {0}};
