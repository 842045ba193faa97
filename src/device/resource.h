// Turns an id from JavaScript into an object that is safe to use.
#pragma once

#include "device/context.h"
#include "napi/table.h"

// Both fail the call and return null unless the id names an object of this class whose context has
// not been reset.
void *resource_get(call_t *call, napi_value id, const object_class_t *class);
void *resource_get_by_id(call_t *call, resource_id_t id, const object_class_t *class);
