// Connects one load of the JavaScript to the addon. All that the load holds is released when its
// thread ends, or when the load itself is collected, as happens after each file in a test runner.

#include "api/driver_lock.h"
#include "napi/binding.h"
#include "napi/core_lock.h"
#include "napi/host_reference.h"
#include "napi/table.h"
#include "stream/reaper.h"

static void release_resources(call_t *call) {
  table_clear(call);
  for (int device = 0; device < MAX_DEVICES; device++) {
    for (int role = 0; role < STREAM_ROLE_COUNT; role++) {
      object_release(call->instance->streams[device][role]);
      call->instance->streams[device][role] = NULL;
    }
  }
}

static void disconnect(call_t *call) {
  instance_t *instance = call->instance;
  core_lock();
  instance->notifier = NULL;
  core_unlock();
  list_remove(&instance->thread_link);
  napi_delete_reference(call->env, instance->make_error);
  napi_delete_reference(call->env, instance->listener);
  instance->make_error = instance->listener = NULL;
}

static void on_thread_end(void *data) {
  instance_t *instance = data;
  call_t call = {.env = instance->table.env, .instance = instance};
  if (instance->notifier) {
    disconnect(&call);
    driver_lock_shared();
    release_resources(&call);
    if (instance->must_drain_reaper || host_references_block_exit(instance)) reaper_drain();
    host_references_tear_down(&call);
    call_end(&call);
    driver_unlock();
  }
  object_release(instance);
}

// The thread goes on, so this must not wait for the GPU. If queued work still needs a host
// reference, its release sends another notification, and this runs again.
static void release_collected_load(call_t *call) {
  driver_lock_shared();
  release_resources(call);
  call_end(call);
  driver_unlock();
  if (!host_references_drop_released(call)) return;

  napi_threadsafe_function notifier = call->instance->notifier;
  disconnect(call);
  napi_release_threadsafe_function(notifier, napi_tsfn_release);
}

// Some runtimes run a finalizer in the middle of a call to the addon, so this only sends a
// notification, which arrives from the event loop and finds the listener gone.
static void on_listener_collected(napi_env env, void *instance, void *hint) {
  core_lock();
  instance_notify(instance, REFERENCES_RELEASED);
  core_unlock();
  object_release(instance);
}

static void deliver(napi_env env, napi_value unused, void *context, void *data) {
  instance_t *instance = context;
  napi_value listener;
  napi_value id;
  if (!env || !instance->notifier ||
      napi_get_reference_value(env, instance->listener, &listener) != napi_ok) {
    return;
  }
  if (!listener) {
    release_collected_load(&(call_t){.env = env, .instance = instance});
  } else if (napi_create_double(env, (double)(uintptr_t)data, &id) == napi_ok) {
    napi_call_function(env, listener, listener, 1, &id, NULL);
  }
}

static napi_value create_notifier_here(napi_env env, napi_callback_info info) {
  call_t *call;
  if (napi_get_cb_info(env, info, NULL, NULL, NULL, (void **)&call) != napi_ok) return NULL;
  NAPI(call, napi_create_threadsafe_function, NULL, NULL, make_string(call, "cudajs"), 0, 1, NULL,
       NULL, call->instance, deliver, &call->instance->notifier);
  return NULL;
}

// A thread-safe function holds on to the AsyncLocalStorage stores that were current when it was
// made. Jest keeps the running test in one, and through it the whole load would never be collected.
// A callback that is given no async context runs outside every store.
static bool create_notifier(call_t *call) {
  napi_value function;
  napi_value result;
  return NAPI(call, napi_create_function, NULL, 0, create_notifier_here, call, &function) &&
         NAPI(call, napi_make_callback, NULL, make_object(call), function, 0, NULL, &result) &&
         !call->failed && NAPI(call, napi_unref_threadsafe_function, call->instance->notifier);
}

// connect(makeError, listener). Both are held weakly, so the caller has to keep them.
static napi_value connect(call_t *call) {
  instance_t *instance = call->instance;
  if (instance->make_error) return NULL;

  if (!NAPI(call, napi_create_reference, call->args[0], 0, &instance->make_error) ||
      !NAPI(call, napi_create_reference, call->args[1], 0, &instance->listener) ||
      !create_notifier(call) ||
      // Hooks run last to first, so this one stops our threads from using the notifier before Node
      // frees it.
      !NAPI(call, napi_add_env_cleanup_hook, on_thread_end, instance)) {
    return NULL;
  }
  object_retain(instance);
  instance->table.env = call->env;
  list_append(thread_instances(), &instance->thread_link);
  if (NAPI(call, napi_add_finalizer, call->args[1], instance, on_listener_collected, NULL, NULL)) {
    object_retain(instance);
  }
  return NULL;
}

// keepAlive(yes): whether a notification is awaited. If so, it holds the event loop open and keeps
// the listener from being collected. Calls must alternate, starting with true.
static napi_value keep_alive(call_t *call) {
  bool yes = arg_bool(call, 0);
  instance_t *instance = call->instance;
  if (call->failed || !instance->notifier) return NULL;

  uint32_t count;
  if (yes) {
    NAPI(call, napi_ref_threadsafe_function, instance->notifier);
    NAPI(call, napi_reference_ref, instance->listener, &count);
  } else {
    NAPI(call, napi_unref_threadsafe_function, instance->notifier);
    NAPI(call, napi_reference_unref, instance->listener, &count);
  }
  return NULL;
}

const binding_t connection_bindings[] = {{"connect", connect}, {"keepAlive", keep_alive}, {0}};
