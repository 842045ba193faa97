#include "kernel/module.h"

#include <stdlib.h>

#include "device/resource.h"
#include "kernel/module_image.h"
#include "memory/memory.h"
#include "napi/binding.h"
#include "napi/collect.h"
#include "stream/reaper.h"
#include "stream/reclaim.h"

#define LOG_BYTES 4096

static bool module_is_idle(object_t *object) {
  return usage_is_over(&((module_t *)object)->usage);
}

static void module_destroy(object_t *object, bool context_alive) {
  module_t *module = (module_t *)object;
  if (context_alive && module->handle && !module->is_borrowed)
    driver.cuModuleUnload(module->handle);
  usage_free(&module->usage);
  free(module);
}

static const object_class_t module_class = {
    .name = "module",
    .retire = reaper_submit,
    .is_idle = module_is_idle,
    .destroy = module_destroy,
};

module_t *arg_module(call_t *call, int index) {
  module_t *module = resource_get(call, call->args[index], &module_class);
  return module && context_enter(call, module->object.context) ? module : NULL;
}

static bool load_image(call_t *call, module_t *module, const void *image) {
  char log[LOG_BYTES] = "";
  CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  void *values[] = {log, (void *)(sizeof log - 1)};  // NOLINT(performance-no-int-to-ptr)
  CUmodule handle;
  CUresult status = driver.cuModuleLoadDataEx(&handle, image, COUNT_OF(options), options, values);
  if (status == CUDA_SUCCESS) module->handle = handle;
  if (status != CUDA_SUCCESS && log[0]) fail_cuda(call, "cuModuleLoadDataEx", status, "%s", log);
  return check_cuda(call, "cuModuleLoadDataEx", status);
}

// Reads (owner, device, …).
static module_t *module_create(call_t *call) {
  context_t *context = call->failed ? NULL : arg_context(call, 1);
  module_t *module = context ? object_create(call, sizeof *module, &module_class, context) : NULL;
  if (module) module->usage.owner = &module->object;
  return module;
}

// moduleLoad(owner, device, image)
static napi_value load(call_t *call) {
  collect_if_due(call, BUDGET_HANDLES);
  bytes_t image = arg_bytes(call, 2);
  if (!module_image_check(call, image)) return NULL;
  module_t *module = module_create(call);
  if (!module) return NULL;

  do {
    load_image(call, module, image.data);
  } while (reclaim_after_failure(call));
  return table_add(call, module, call->args[0], HEAVY_HANDLE_COST);
}

// moduleBorrow(owner, device, handle)
static napi_value borrow(call_t *call) {
  CUmodule raw = arg_address(call, 2);
  module_t *module = module_create(call);
  if (!module) return NULL;
  module->handle = raw;
  module->is_borrowed = true;
  return table_add(call, module, call->args[0], NO_COST);
}

static napi_value handle_of(call_t *call) {
  module_t *module = arg_module(call, 0);
  return module ? make_address(call, module->handle) : NULL;
}

// moduleSymbols(module): its kernels' symbols, or undefined if the driver is too old to list them.
static napi_value symbols(call_t *call) {
  module_t *module = arg_module(call, 0);
  unsigned count;
  if (!module || !CU(call, cuModuleGetFunctionCount, &count, module->handle)) {
    if (call->status == CUDA_ERROR_SHARED_OBJECT_SYMBOL_NOT_FOUND) call_clear_failure(call);
    return NULL;
  }
  napi_value list = make_array(call);
  CUfunction *functions = count ? call_allocate(call, count * sizeof(CUfunction)) : NULL;
  if (functions && CU(call, cuModuleEnumerateFunctions, functions, count, module->handle)) {
    const char *name;
    for (unsigned i = 0; i < count && CU(call, cuFuncGetName, &name, functions[i]); i++) {
      array_set(call, list, i, make_string(call, name));
    }
  }
  free(functions);
  return list;
}

static const memory_kind_t global_kind = {STAT_COUNT, BUDGET_HANDLES, NULL, NULL};

// moduleGlobal(owner, module, symbol): a memory, or undefined if there is no such variable.
static napi_value global(call_t *call) {
  module_t *module = arg_module(call, 1);
  char *symbol = arg_text(call, 2);
  CUdeviceptr ptr;
  size_t bytes;
  bool found =
      module && symbol && CU(call, cuModuleGetGlobal, &ptr, &bytes, module->handle, symbol);
  free(symbol);
  if (call->status == CUDA_ERROR_NOT_FOUND) call_clear_failure(call);
  memory_t *memory =
      found ? memory_create(call, module->object.context, &global_kind, bytes) : NULL;
  if (!memory) return NULL;

  memory->ptr = ptr;
  memory->usage = &((module_t *)object_retain(module))->usage;
  return table_add(call, memory, call->args[0], LIGHT_HANDLE_COST);
}

const binding_t module_bindings[] = {
    {"moduleLoad", load},       {"moduleBorrow", borrow}, {"moduleHandle", handle_of},
    {"moduleSymbols", symbols}, {"moduleGlobal", global}, {0},
};
