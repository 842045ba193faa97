#include "napi/call.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static void record_failure(call_t *call, failure_t kind, const char *format, va_list values) {
  call->failed = true;
  call->failure = kind;
  if (vasprintf(&call->message, format, values) < 0) call->message = NULL;
}

bool fail(call_t *call, failure_t kind, const char *format, ...) {
  if (call->failed) return false;
  va_list values;
  va_start(values, format);
  record_failure(call, kind, format, values);
  va_end(values);
  return false;
}

bool fail_with_code(call_t *call, const char *code, const char *format, ...) {
  if (call->failed) return false;
  call->code = code;
  va_list values;
  va_start(values, format);
  record_failure(call, FAILURE_CODED, format, values);
  va_end(values);
  return false;
}

bool fail_cuda(call_t *call, const char *function, CUresult status, const char *format, ...) {
  if (call->failed) return false;
  call->function = function;
  call->status = status;
  va_list values;
  va_start(values, format);
  record_failure(call, FAILURE_CUDA, format, values);
  va_end(values);
  return false;
}

bool fail_status(call_t *call, const char *function, CUresult status) {
  const char *description = NULL;
  if (driver.cuGetErrorString(status, &description) != CUDA_SUCCESS) description = NULL;
  return fail_cuda(call, function, status, "%s", description ? description : "");
}

bool fail_napi(call_t *call) {
  const napi_extended_error_info *info = NULL;
  napi_get_last_error_info(call->env, &info);
  return fail(call, FAILURE_TYPE, "%s",
              info && info->error_message ? info->error_message : "Failed");
}

bool fail_no_thread(call_t *call) {
  return fail_cuda(call, "pthread_create", CUDA_ERROR_OPERATING_SYSTEM,
                   "no thread could be started");
}

void call_clear_failure(call_t *call) {
  free(call->message);
  call->message = NULL;
  call->function = NULL;
  call->code = NULL;
  call->status = CUDA_SUCCESS;
  call->failed = false;
}

void call_restore_context(call_t *call) {
  if (call->must_restore) driver.cuCtxSetCurrent(call->restored);
  call->must_restore = false;
  call->context = NULL;
}

void call_end(call_t *call) {
  call_restore_context(call);
  if (call->failed) call_clear_failure(call);
}

void *call_allocate(call_t *call, size_t bytes) {
  void *memory = calloc(1, bytes);
  if (!memory) fail_cuda(call, "calloc", CUDA_ERROR_OUT_OF_MEMORY, "out of host memory");
  return memory;
}
