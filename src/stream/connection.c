// Connects a JavaScript thread to the addon, and releases all that it holds when it ends.

#include "api/driver_lock.h"
#include "napi/binding.h"
#include "napi/core_lock.h"
#include "napi/host_reference.h"
#include "napi/table.h"
#include "stream/reaper.h"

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
  if (host_references_block_exit(instance)) reaper_drain();
  host_references_tear_down(&call);
  napi_delete_reference(call.env, instance->make_error);
  call_end(&call);
  driver_unlock();
  object_release(instance);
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

const binding_t connection_bindings[] = {{"connect", connect}, {"keepAlive", keep_alive}, {0}};
