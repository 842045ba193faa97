// One call into the core: its arguments, its first failure, and the context that it switched to.
// Work with no JavaScript caller, or whose failure has nowhere to go, uses a zeroed call_t.
#pragma once

#include <node_api.h>
#include <stdbool.h>

#include "api/driver.h"
#include "core_abi.h"
#include "util/macros.h"

#define CALL_MAX_ARGS 10

typedef struct instance instance_t;
typedef struct context context_t;

typedef struct call {
  napi_env env;
  instance_t *instance;
  napi_value args[CALL_MAX_ARGS];

  bool failed;
  // Whether `restored` has to be made current again when the call ends.
  bool must_restore;
  // How many times reclaim_after_failure has let this call try again.
  uint8_t reclaim_count;

  // The first failure. `status` and `function` are for FAILURE_CUDA, and `code` for FAILURE_CODED.
  failure_t failure;
  CUresult status;
  const char *function;
  const char *code;
  char *message;

  // The context that this call has made current, and the one that the thread had before.
  context_t *context;
  CUcontext restored;
} call_t;

// Failing. Only the first failure is kept, and each of these returns false.
bool fail(call_t *call, failure_t kind, const char *format, ...) PRINTF_LIKE(3);
// Throws a plain Error with this `code` property. The string has to outlive the call.
bool fail_with_code(call_t *call, const char *code, const char *format, ...) PRINTF_LIKE(3);
bool fail_cuda(call_t *call, const char *function, CUresult status, const char *format, ...)
    PRINTF_LIKE(4);
bool fail_status(call_t *call, const char *function, CUresult status);
bool fail_napi(call_t *call);
bool fail_no_thread(call_t *call);
void call_clear_failure(call_t *call);
// Makes current again whichever CUDA context the thread had before the call switched it.
void call_restore_context(call_t *call);
// Puts back the thread's context and drops any failure that was not thrown.
void call_end(call_t *call);

static inline bool check_cuda(call_t *call, const char *function, CUresult status) {
  return status == CUDA_SUCCESS || fail_status(call, function, status);
}

static inline bool check_napi(call_t *call, napi_status status) {
  return status == napi_ok || fail_napi(call);
}

#define CU(call, function, ...) check_cuda(call, #function, driver.function(__VA_ARGS__))
// True once the work is done. False means not yet, or a failure that is left in `call`.
#define CU_QUERY(call, function, handle) check_query(call, #function, driver.function(handle))
#define NAPI(call, function, ...) check_napi(call, function((call)->env, __VA_ARGS__))

static inline bool check_query(call_t *call, const char *function, CUresult status) {
  return status != CUDA_ERROR_NOT_READY && check_cuda(call, function, status);
}

// calloc that fails the call.
void *call_allocate(call_t *call, size_t bytes);
