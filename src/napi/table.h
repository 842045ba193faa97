// The resources that one JavaScript thread holds. JavaScript names each by an id, an index with a
// generation, so a stale or invented id finds nothing.
#pragma once

#include "napi/object.h"
#include "stream/reclaim.h"

typedef uint64_t resource_id_t;

typedef struct {
  object_t *object;
  // A weak reference. Once it reads as empty, nothing in JavaScript can use the entry.
  napi_ref owner;
  cost_t cost;
  uint32_t generation;
  // Counts from 1, so that 0 ends the list.
  uint32_t next_free;
} entry_t;

typedef struct {
  napi_env env;
  entry_t *entries;
  uint32_t used;
  uint32_t capacity;
  uint32_t first_free;
} table_t;

// Takes over the caller's reference to `object`, even on failure, and returns its id. An entry with
// no owner lasts until it is released. Passes on a null object, for a call that has failed.
napi_value table_add(call_t *call, void *object, napi_value owner, cost_t cost);

// Finds an object that can be used, or fails the call.
void *table_get(call_t *call, napi_value id, const object_class_t *class);
void *table_get_by_id(call_t *call, resource_id_t id, const object_class_t *class);

// Releases every entry whose owner has been collected.
void table_sweep(call_t *call);
void table_clear(call_t *call);
