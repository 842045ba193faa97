#include "device/resource.h"

#include "napi/binding.h"

static bool was_reset(const object_t *object) {
  return object->context && !object->context->alive;
}

void *resource_get_by_id(call_t *call, resource_id_t id, const object_class_t *class) {
  entry_t *entry = table_find(call, id);
  if (!entry || entry->object->class != class) {
    if (table_belongs_to_another(call, id)) {
      fail(
          call, FAILURE_TYPE,
          "The %s comes from another load of cudajs. After resetting modules, require cudajs again "
          "and use only what that gives",
          class->name);
    } else {
      fail(call, FAILURE_DISPOSED, "The %s has been disposed", class->name);
    }
    return NULL;
  }
  if (!was_reset(entry->object)) return entry->object;
  fail(call, FAILURE_DISPOSED, "The %s was disposed when device %d was reset", class->name,
       entry->object->context->ordinal);
  return NULL;
}

void *resource_get(call_t *call, napi_value id, const object_class_t *class) {
  return resource_get_by_id(call, id_of(call, id), class);
}

static napi_value is_live(call_t *call) {
  entry_t *entry = table_find(call, id_of(call, call->args[0]));
  return make_bool(call, entry && !was_reset(entry->object));
}

static napi_value owner_of(call_t *call) {
  entry_t *entry = table_find(call, id_of(call, call->args[0]));
  napi_value owner = NULL;
  if (entry && entry->owner && !was_reset(entry->object)) {
    NAPI(call, napi_get_reference_value, entry->owner, &owner);
  }
  return owner;
}

const binding_t resource_bindings[] = {{"isLive", is_live}, {"ownerOf", owner_of}, {0}};
