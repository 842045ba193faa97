// One call into the core: its arguments, its first failure, and the context that it switched to.
// Work with no JavaScript caller, or whose failure has nowhere to go, uses a zeroed call_t.
#pragma once

#include <node_api.h>
#include <stdbool.h>

#include "api/driver.h"
#include "util/macros.h"

#define CALL_MAX_ARGS 10

typedef struct instance instance_t;
typedef struct context context_t;

// lib/error.js turns each into an error class, in this order.
typedef enum {
  FAILURE_CUDA,
  FAILURE_TYPE,
  FAILURE_RANGE,
  FAILURE_DISPOSED,
  FAILURE_GL,
  FAILURE_NVRTC
} failure_kind_t;

typedef struct call {
  napi_env env;
  instance_t *instance;
  napi_value args[CALL_MAX_ARGS];

  bool failed;
  failure_kind_t failure;
  CUresult status;
  const char *function;
  char *message;

  context_t *context;
  bool must_restore;
  CUcontext restored;
} call_t;

// Failing. Only the first failure is kept, and each of these returns false.
bool fail(call_t *call, failure_kind_t kind, const char *format, ...) PRINTF_LIKE(3);
bool fail_cuda(call_t *call, const char *function, CUresult status, const char *format, ...)
    PRINTF_LIKE(4);
bool fail_status(call_t *call, const char *function, CUresult status);
bool fail_napi(call_t *call);
bool fail_no_thread(call_t *call);
void call_clear_failure(call_t *call);
// Throws the call's failure, if it has one.
void call_throw(call_t *call);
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

typedef struct {
  uint8_t *data;
  size_t length;
} bytes_t;

// Reading arguments. A bad one fails the call and reads as zero, so check once after the last.
bool arg_is_given(call_t *call, int index);
bool arg_bool(call_t *call, int index);
double arg_number(call_t *call, int index);
int arg_int(call_t *call, int index);
uint32_t arg_uint(call_t *call, int index);
size_t arg_size(call_t *call, int index);
void *arg_address(call_t *call, int index);
void arg_string(call_t *call, int index, char *text, size_t capacity);
// The caller frees the result.
char *arg_text(call_t *call, int index);
// An array of strings, with a null after the last. The caller passes the result to texts_free.
char **arg_texts(call_t *call, int index, int *count);
void texts_free(char **texts);
// A typed array's bytes. They stay put only until JavaScript next runs.
bytes_t arg_bytes(call_t *call, int index);

napi_value make_bool(call_t *call, bool value);
napi_value make_number(call_t *call, double value);
napi_value make_address(call_t *call, const void *address);
napi_value make_string(call_t *call, const char *text);
napi_value make_bytes(call_t *call, const void *data, size_t length);
napi_value make_array(call_t *call);
void array_set(call_t *call, napi_value array, uint32_t index, napi_value value);
napi_value make_object(call_t *call);
void set_property(call_t *call, napi_value object, const char *name, napi_value value);
void set_number(call_t *call, napi_value object, const char *name, double value);
