#include "napi/instance.h"

#include <stdlib.h>

#include "api/driver_lock.h"
#include "napi/binding.h"
#include "napi/host_reference.h"

static void instance_retire(object_t *object) {
  free(object);
}

static const object_class_t instance_class = {.name = "instance", .retire = instance_retire};

static void release_instance_data(napi_env env, void *instance, void *hint) {
  object_release(instance);
}

void instance_create(call_t *call) {
  instance_t *instance = object_create(call, sizeof *instance, &instance_class, NULL);
  if (!instance) return;
  list_init(&instance->host_references);
  list_init(&instance->released_references);
  if (!NAPI(call, napi_set_instance_data, instance, release_instance_data, NULL)) free(instance);
}

static void tear_down(void *data) {
  instance_t *instance = data;
  call_t call = {.env = instance->table.env, .instance = instance};
  core_lock();
  instance->notifier = NULL;
  core_unlock();

  driver_lock_shared();
  table_clear(&call);
  for (int device = 0; device < MAX_DEVICES; device++) {
    for (int role = 0; role < STREAM_ROLE_COUNT; role++) {
      object_release(instance->streams[device][role]);
    }
  }
  host_references_tear_down(&call);
  napi_delete_reference(call.env, instance->make_error);
  call_end(&call);
  driver_unlock();
  object_release(instance);
}

void instance_notify(instance_t *instance, resource_id_t id) {
  if (!instance->notifier) return;
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the id travels in the pointer's place
  napi_call_threadsafe_function(instance->notifier, (void *)(uintptr_t)id, napi_tsfn_nonblocking);
}

static void deliver(napi_env env, napi_value listener, void *context, void *data) {
  napi_value id;
  if (env && napi_create_double(env, (double)(uintptr_t)data, &id) == napi_ok) {
    napi_call_function(env, listener, listener, 1, &id, NULL);
  }
}

// connect(makeError, listener)
static napi_value connect(call_t *call) {
  instance_t *instance = call->instance;
  if (instance->make_error) return NULL;

  napi_threadsafe_function notifier;
  if (!NAPI(call, napi_create_reference, call->args[0], 1, &instance->make_error) ||
      !NAPI(call, napi_create_threadsafe_function, call->args[1], NULL, make_string(call, "cudajs"),
            0, 1, NULL, NULL, NULL, deliver, &notifier) ||
      !NAPI(call, napi_unref_threadsafe_function, notifier) ||
      // Hooks run last to first, so this one stops our threads from using the notifier before Node
      // frees it.
      !NAPI(call, napi_add_env_cleanup_hook, tear_down, instance)) {
    return NULL;
  }
  object_retain(instance);
  instance->table.env = call->env;
  instance->notifier = notifier;
  return NULL;
}

// keepAlive(yes): whether news to come holds the event loop open.
static napi_value keep_alive(call_t *call) {
  bool yes = arg_bool(call, 0);
  napi_threadsafe_function notifier = call->instance->notifier;
  if (call->failed || !notifier) return NULL;

  if (yes) {
    NAPI(call, napi_ref_threadsafe_function, notifier);
  } else {
    NAPI(call, napi_unref_threadsafe_function, notifier);
  }
  return NULL;
}

const binding_t instance_bindings[] = {{"connect", connect}, {"keepAlive", keep_alive}, {0}};
