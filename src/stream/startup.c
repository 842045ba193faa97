#include <string.h>

#include "api/driver.h"
#include "api/driver_lock.h"
#include "napi/binding.h"

#define OLDEST_DRIVER 12000

driver_t driver;

static os_mutex_t loading = OS_MUTEX_INIT;
static char loaded_path[4096];

// A function that the driver lacks fails when it is called, so only its own feature is lost.
// NOLINTBEGIN(bugprone-macro-parentheses, readability-non-const-parameter): CUDA's prototypes
#define X(name, symbol, result, parameters, arguments) \
  static result missing_##name parameters {            \
    return CUDA_ERROR_SHARED_OBJECT_SYMBOL_NOT_FOUND;  \
  }
DRIVER_FUNCTIONS(X)
#undef X
// NOLINTEND(bugprone-macro-parentheses, readability-non-const-parameter)

static void find_symbols(void *library) {
#define X(name, symbol, result, parameters, arguments)  \
  *(void **)&driver.name = os_symbol(library, #symbol); \
  if (!driver.name) driver.name = missing_##name;
  DRIVER_FUNCTIONS(X)
#undef X
}

static bool open_driver(call_t *call, const char *path) {
  void *library = os_open_library(path);
  if (!library) {
    return fail_cuda(call, "dlopen", CUDA_ERROR_SHARED_OBJECT_INIT_FAILED, "%s",
                     os_library_error());
  }
  find_symbols(library);
  if (driver.cuInit == missing_cuInit) {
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
  return process_start(call);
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

bool nvrtc_open(call_t *call, const char *path, const char *builtins, nvrtc_t *nvrtc) {
  // NVRTC opens its builtins by name alone, which finds them only if they are loaded already.
  if (builtins[0]) os_open_library(builtins);
  void *library = os_open_library(path);
  if (!library) return fail(call, FAILURE_NVRTC, "%s", os_library_error());

#define X(name, symbol, result, parameters, arguments)  \
  *(void **)&nvrtc->name = os_symbol(library, #symbol); \
  if (!nvrtc->name) fail(call, FAILURE_NVRTC, "%s lacks %s", path, #symbol);
  NVRTC_FUNCTIONS(X)
#undef X
  return !call->failed;
}

const binding_t loader_bindings[] = {
    {"loadDriver", load_driver},
    {"driverVersion", driver_version},
    {0},
};
