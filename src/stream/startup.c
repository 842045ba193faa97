// Starts the process's use of CUDA: loads the driver, and starts the reaper and the poller.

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

// A process has one driver: the first that loads. Returns that one's path.
static napi_value load_driver(call_t *call) {
  char path[sizeof loaded_path];
  arg_string(call, 0, path, sizeof path);
  if (call->failed) return NULL;

  os_lock(&loading);
  if (!loaded_path[0] && open_driver(call, path)) memcpy(loaded_path, path, sizeof path);
  os_unlock(&loading);
  return call->failed ? NULL : make_string(call, loaded_path);
}

static napi_value driver_version(call_t *call) {
  int version;
  return CU(call, cuDriverGetVersion, &version) ? make_number(call, version) : NULL;
}

const binding_t startup_bindings[] = {
    {"loadDriver", load_driver},
    {"driverVersion", driver_version},
    {0},
};
