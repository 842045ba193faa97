#include "napi/host_reference.h"

#include <stdlib.h>

#include "napi/binding.h"
#include "napi/core_lock.h"
#include "napi/instance.h"

struct host_reference {
  link_t link;
  // Null once its JavaScript thread has ended. Guarded by the core lock.
  instance_t *instance;
  napi_ref value;
  bool blocks_exit;
};

host_reference_t *host_reference_create(call_t *call, napi_value value, bool blocks_exit) {
  host_reference_t *reference = call_allocate(call, sizeof *reference);
  if (!reference || !NAPI(call, napi_create_reference, value, 1, &reference->value)) {
    free(reference);
    return NULL;
  }
  reference->instance = call->instance;
  reference->blocks_exit = blocks_exit;

  core_lock();
  list_append(&call->instance->host_references, &reference->link);
  core_unlock();
  return reference;
}

void host_reference_release(host_reference_t *reference) {
  if (!reference) return;
  core_lock();
  instance_t *instance = reference->instance;
  if (instance) {
    if (list_is_empty(&instance->released_references))
      instance_notify(instance, REFERENCES_RELEASED);
    list_remove(&reference->link);
    list_append(&instance->released_references, &reference->link);
  } else {
    free(reference);
  }
  core_unlock();
}

static host_reference_t *take_released(instance_t *instance) {
  host_reference_t *reference = NULL;
  core_lock();
  if (!list_is_empty(&instance->released_references)) {
    reference =
        CONTAINER_OF(list_take_first(&instance->released_references), host_reference_t, link);
  }
  core_unlock();
  return reference;
}

bool host_references_block_exit(instance_t *instance) {
  bool must_wait = false;
  core_lock();
  LIST_FOR_EACH (item, &instance->host_references) {
    must_wait |= CONTAINER_OF(item, host_reference_t, link)->blocks_exit;
  }
  core_unlock();
  return must_wait;
}

bool host_references_drop_released(call_t *call) {
  instance_t *instance = call->instance;
  for (host_reference_t *reference; (reference = take_released(instance));) {
    napi_delete_reference(call->env, reference->value);
    free(reference);
  }
  core_lock();
  bool none_left =
      list_is_empty(&instance->host_references) && list_is_empty(&instance->released_references);
  core_unlock();
  return none_left;
}

void host_references_tear_down(call_t *call) {
  instance_t *instance = call->instance;
  core_lock();
  LIST_FOR_EACH (item, &instance->host_references) {
    host_reference_t *reference = CONTAINER_OF(item, host_reference_t, link);
    napi_delete_reference(call->env, reference->value);
    reference->instance = NULL;
    list_remove(item);
  }
  core_unlock();
  host_references_drop_released(call);
}

// takeReleasedReference(): one value that is no longer needed, or undefined.
static napi_value take(call_t *call) {
  host_reference_t *reference = take_released(call->instance);
  if (!reference) return NULL;
  napi_value value = NULL;
  NAPI(call, napi_get_reference_value, reference->value, &value);
  napi_delete_reference(call->env, reference->value);
  free(reference);
  return value;
}

const binding_t host_reference_bindings[] = {{"takeReleasedReference", take}, {0}};
