#include "napi/binding.h"

#include "api/driver_lock.h"
#include "napi/instance.h"

// V8's profiler tells native functions apart by their C entry point, and Node gives the same one to
// every Node-API function. So a profile shows them all under the name of an arbitrary one. Giving
// them all one name keeps the profile truthful, and the JavaScript caller shows which call it was.
#define FUNCTION_NAME "cudajs native call"

// JavaScript builds the error, as makeError(kind, message, function, status, isFatal, code).
static void throw_failure(call_t *call) {
  bool already_thrown = false;
  if (!call->failed || napi_is_exception_pending(call->env, &already_thrown) != napi_ok) return;
  if (already_thrown) return;

  const char *message = call->message ? call->message : "out of host memory";
  napi_value args[] = {
      make_number(call, call->failure),
      make_string(call, message),
      make_string(call, call->function ? call->function : ""),
      make_number(call, call->status),
      make_bool(call, status_is_fatal(call->status)),
      make_string(call, call->code ? call->code : ""),
  };
  napi_value factory;
  napi_value error;
  if (NAPI(call, napi_get_reference_value, call->instance->make_error, &factory) &&
      NAPI(call, napi_call_function, factory, factory, COUNT_OF(args), args, &error)) {
    napi_throw(call->env, error);
  } else {
    napi_throw_error(call->env, NULL, message);
  }
}

static napi_value dispatch(napi_env env, napi_callback_info info) {
  call_t call = {.env = env};
  size_t count = CALL_MAX_ARGS;
  const binding_t *binding;
  if (napi_get_cb_info(env, info, &count, call.args, NULL, (void **)&binding) != napi_ok ||
      napi_get_instance_data(env, (void **)&call.instance) != napi_ok) {
    return NULL;
  }

  driver_lock_shared();
  napi_value result = binding->run(&call);
  call_restore_context(&call);
  driver_unlock();

  if (!call.failed) return result;
  // Building the error runs JavaScript, which must not happen while the driver lock is held.
  throw_failure(&call);
  call_clear_failure(&call);
  return NULL;
}

void bindings_export(call_t *call, napi_value exports, const binding_t *bindings) {
  for (const binding_t *binding = bindings; binding->name; binding++) {
    napi_value function = NULL;
    NAPI(call, napi_create_function, FUNCTION_NAME, NAPI_AUTO_LENGTH, dispatch, (void *)binding,
         &function);
    set_property(call, exports, binding->name, function);
  }
}
