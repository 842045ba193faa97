// The storage behind the table of ids. The instance owns it, and napi/table.h operates on it.
#pragma once

#include "napi/budget.h"
#include "napi/object.h"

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
  uint32_t first_generation;
} table_t;
