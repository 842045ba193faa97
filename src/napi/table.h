// The resources that one instance holds. JavaScript names each by an id, an index with a
// generation, so a stale or invented id finds nothing.
#pragma once

#include "napi/instance.h"

// An id has to fit a JavaScript number exactly.
#define ID_INDEX_BITS 26
#define ID_INDEX_LIMIT (1U << ID_INDEX_BITS)

// Whether the id is live in another table of this thread.
bool table_belongs_to_another(call_t *call, resource_id_t id);

// Takes over the caller's reference to `object`, even on failure, and returns its id. An entry with
// no owner lasts until it is released. Passes on a null object, for a call that has failed.
napi_value table_add(call_t *call, void *object, napi_value owner, cost_t cost);

// Returns null for an id that is stale or invented. Most code wants resource_get instead, which
// also checks the object's class and context.
static inline entry_t *table_find(call_t *call, resource_id_t id) {
  table_t *table = &call->instance->table;
  uint32_t index = id & (ID_INDEX_LIMIT - 1);
  if (index >= table->used) return NULL;
  entry_t *entry = &table->entries[index];
  return entry->object && entry->generation == id >> ID_INDEX_BITS ? entry : NULL;
}

static inline resource_id_t id_of(call_t *call, napi_value value) {
  int64_t id = 0;
  NAPI(call, napi_get_value_int64, value, &id);
  return id;
}

// Releases every entry whose owner has been collected.
void table_sweep(call_t *call);
void table_clear(call_t *call);
