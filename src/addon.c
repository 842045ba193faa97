// The addon's entry point, and the one function through which every binding is called.

#include "api/driver_lock.h"
#include "napi/binding.h"
#include "napi/instance.h"

static const binding_t *const binding_lists[] = {
#define X(list) list##_bindings,
    BINDING_LISTS(X)
#undef X
};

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
  context_leave(&call);
  driver_unlock();

  if (!call.failed) return result;
  // Building the error runs JavaScript, which must not happen inside the gate.
  call_throw(&call);
  call_clear_failure(&call);
  return NULL;
}

NAPI_MODULE_INIT() {
  call_t call = {.env = env};
  instance_create(&call);
  for (size_t i = 0; i < COUNT_OF(binding_lists); i++) {
    for (const binding_t *binding = binding_lists[i]; binding->name; binding++) {
      napi_value function = NULL;
      NAPI(&call, napi_create_function, binding->name, NAPI_AUTO_LENGTH, dispatch, (void *)binding,
           &function);
      set_property(&call, exports, binding->name, function);
    }
  }
  if (call.failed) napi_throw_error(env, NULL, "The cudajs addon could not start");
  call_clear_failure(&call);
  return exports;
}
