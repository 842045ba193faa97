#include "napi/instance.h"

#include <stdlib.h>

static void instance_retire(object_t *object) {
  free(object);
}

static const object_class_t instance_class = {.name = "instance", .retire = instance_retire};

static void release_instance_data(napi_env env, void *instance, void *hint) {
  object_release(instance);
}

link_t *thread_instances(void) {
  static _Thread_local link_t instances;
  if (!instances.next) list_init(&instances);
  return &instances;
}

void instance_create(call_t *call) {
  instance_t *instance = object_create(call, sizeof *instance, &instance_class, NULL);
  if (!instance) return;
  list_init(&instance->host_references);
  list_init(&instance->released_references);
  if (!NAPI(call, napi_set_instance_data, instance, release_instance_data, NULL)) free(instance);
}

void instance_notify(instance_t *instance, resource_id_t id) {
  if (!instance->notifier) return;
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the id travels in the pointer's place
  napi_call_threadsafe_function(instance->notifier, (void *)(uintptr_t)id, napi_tsfn_nonblocking);
}
