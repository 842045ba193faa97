// Memory that another library allocated.

#include "memory/memory.h"
#include "napi/binding.h"
#include "napi/collect.h"

static const memory_kind_t foreign_kind = {STAT_COUNT, BUDGET_DEVICE, NULL, NULL};

static bool check_known(call_t *call, CUdeviceptr ptr, size_t bytes, pointer_info_t *info) {
  if (!pointer_describe(call, ptr, info)) return false;
  if (info->type == 0) {
    return fail(call, FAILURE_RANGE, "The ptr 0x%llx is not an address that CUDA knows", ptr);
  }
  size_t room = info->range_start + info->range_size - ptr;
  return bytes <= room ||
         fail(call, FAILURE_RANGE,
              "The byteLength %zu passes the allocation's end, %zu bytes from ptr", bytes, room);
}

// wrapForeign(owner, ptr, bytes, host_reference)
static napi_value wrap(call_t *call) {
  CUdeviceptr ptr = arg_size(call, 1);
  size_t bytes = arg_size(call, 2);
  if (call->failed) return NULL;

  collect_if_due(call, BUDGET_DEVICE);
  context_t *context = context_get(call, &devices[context_current_ordinal()]);
  if (!context || !context_enter(call, context)) return NULL;

  pointer_info_t info = {.ordinal = context->ordinal};
  if (bytes > 0 && !check_known(call, ptr, bytes, &info)) return NULL;
  if (info.ordinal >= 0 && info.ordinal < device_count) {
    context = context_get(call, &devices[info.ordinal]);
  }

  memory_t *memory = context ? memory_create(call, context, &foreign_kind, bytes) : NULL;
  if (!memory) return NULL;
  memory->ptr = ptr;
  memory->is_on_host = info.type == CU_MEMORYTYPE_HOST;
  memory->is_managed = info.is_managed;
  memory->host_reference = host_reference_create(call, call->args[3], false);
  return memory_add_to_table(call, memory, call->args[0]);
}

const binding_t foreign_memory_bindings[] = {{"wrapForeign", wrap}, {0}};
