// Starts the process's use of CUDA: loads the driver, and starts the reaper and the poller.

#include <stdlib.h>
#include <string.h>

#include "api/driver_lock.h"
#include "device/context.h"
#include "napi/binding.h"
#include "os/os.h"
#include "stream/poller.h"
#include "stream/reaper.h"

#define OLDEST_DRIVER 12000

static os_mutex_t loading = OS_MUTEX_INIT;
static char loaded_path[4096];
// What JavaScript said of its settings when the driver loaded. Later loads compare theirs with it.
static char *loaded_settings;

static bool start_core(call_t *call) {
  static bool reaper_started;
  static bool poller_started;
  if (!context_find_devices(call)) return false;

  reaper_started = reaper_started || os_start_thread("cudajs-reaper", reaper_run, NULL);
  poller_started = poller_started || os_start_thread("cudajs-poller", poller_run, NULL);
  if (!reaper_started || !poller_started || !driver_lock_park_threads_at_exit()) {
    return fail_no_thread(call);
  }
  return true;
}

static bool open_driver(call_t *call, const char *path) {
  void *library = os_open_library(path);
  if (!library) {
    return fail_cuda(call, "dlopen", CUDA_ERROR_SHARED_OBJECT_INIT_FAILED, "%s",
                     os_library_error());
  }
  if (!driver_load_symbols(library)) {
    return fail_cuda(call, "dlsym", CUDA_ERROR_SHARED_OBJECT_SYMBOL_NOT_FOUND,
                     "%s lacks cuInit, so it is no CUDA driver", path);
  }

  int version;
  if (!CU(call, cuInit, 0) || !CU(call, cuDriverGetVersion, &version)) return false;
  if (version < OLDEST_DRIVER) {
    return fail_cuda(call, "cuDriverGetVersion", CUDA_ERROR_CALL_REQUIRES_NEWER_DRIVER,
                     "%s supports CUDA %d.%d, and 12.0 is needed", path, version / 1000,
                     version % 1000 / 10);
  }
  return start_core(call);
}

// Exchanges each value with the environment's, so a second call undoes the first. Null means unset.
static void swap_with_environment(char *const *names, char **values, int count) {
  for (int i = 0; i < count; i++) {
    const char *current = os_get_variable(names[i]);
    char *replaced = current ? strdup(current) : NULL;
    os_set_variable(names[i], values[i]);
    free(values[i]);
    values[i] = replaced;
  }
}

// loadDriver(path, names, values, settings): { path, settings }. A process has one driver, the
// first that loads, and the result describes that one. The variables are set only if this is it.
static napi_value load_driver(call_t *call) {
  char path[sizeof loaded_path];
  int name_count;
  int value_count;
  arg_string(call, 0, path, sizeof path);
  char **names = arg_texts(call, 1, &name_count);
  char **values = arg_texts(call, 2, &value_count);
  char *settings = arg_text(call, 3);

  os_lock(&loading);
  if (!call->failed && !loaded_settings) {
    swap_with_environment(names, values, MIN(name_count, value_count));
    if (open_driver(call, path)) {
      memcpy(loaded_path, path, sizeof path);
      loaded_settings = settings;
      settings = NULL;
    } else {
      swap_with_environment(names, values, MIN(name_count, value_count));
    }
  }
  os_unlock(&loading);
  for (int i = 0; values && i < value_count; i++) free(values[i]);
  free(values);
  texts_free(names);
  free(settings);
  if (call->failed) return NULL;

  napi_value result = make_object(call);
  set_property(call, result, "path", make_string(call, loaded_path));
  set_property(call, result, "settings", make_string(call, loaded_settings));
  return result;
}

// getEnvironment(name): the process's own value, of which process.env may be only a copy.
static napi_value get_environment(call_t *call) {
  char name[64];
  arg_string(call, 0, name, sizeof name);
  os_lock(&loading);
  const char *value = os_get_variable(name);
  napi_value result = value ? make_string(call, value) : NULL;
  os_unlock(&loading);
  return result;
}

static napi_value driver_version(call_t *call) {
  int version;
  return CU(call, cuDriverGetVersion, &version) ? make_number(call, version) : NULL;
}

const binding_t startup_bindings[] = {
    {"getEnvironment", get_environment},
    {"loadDriver", load_driver},
    {"driverVersion", driver_version},
    {0},
};
