#include "napi/table.h"

#include <stdlib.h>
#include <string.h>

#include "napi/binding.h"

#define GENERATION_LIMIT (1U << (53 - ID_INDEX_BITS))
#define SWEEP_BATCH 1024
// The golden ratio of the limit, whose multiples stay as far apart as any can.
#define GENERATION_STRIDE ((uint32_t)(GENERATION_LIMIT * 0.6180339887))

// Gives each table of a thread a different start, so that another table's id finds nothing.
static uint32_t choose_first_generation(void) {
  static _Thread_local uint64_t table_count;
  return (uint32_t)(table_count++ * GENERATION_STRIDE % (GENERATION_LIMIT - 1)) + 1;
}

bool table_belongs_to_another(call_t *call, resource_id_t id) {
  LIST_FOR_EACH (item, thread_instances()) {
    call_t other = {.instance = CONTAINER_OF(item, instance_t, thread_link)};
    if (other.instance != call->instance && table_find(&other, id)) return true;
  }
  return false;
}

static entry_t *take_free_entry(call_t *call, table_t *table) {
  if (table->first_free) {
    entry_t *entry = &table->entries[table->first_free - 1];
    table->first_free = entry->next_free;
    return entry;
  }
  if (table->used == table->capacity) {
    uint32_t capacity = MAX(256, table->capacity * 2);
    entry_t *grown =
        capacity <= ID_INDEX_LIMIT ? realloc(table->entries, capacity * sizeof *grown) : NULL;
    if (!grown) {
      fail_cuda(call, "realloc", CUDA_ERROR_OUT_OF_MEMORY, "no room for another resource");
      return NULL;
    }
    table->entries = grown;
    table->capacity = capacity;
  }
  if (!table->first_generation) table->first_generation = choose_first_generation();
  entry_t *entry = &table->entries[table->used++];
  *entry = (entry_t){.generation = table->first_generation};
  return entry;
}

static void drop_owner(call_t *call, entry_t *entry) {
  if (entry->owner) napi_delete_reference(call->env, entry->owner);
  entry->owner = NULL;
}

static void release_entry(call_t *call, entry_t *entry) {
  table_t *table = &call->instance->table;
  object_t *object = entry->object;
  drop_owner(call, entry);
  budget_t *budget = &call->instance->budgets[entry->cost.budget];
  budget->held -= entry->cost.bytes;
  budget->count--;
  entry->object = NULL;
  entry->generation = entry->generation % (GENERATION_LIMIT - 1) + 1;
  entry->next_free = table->first_free;
  table->first_free = (uint32_t)(entry - table->entries) + 1;
  if (object->class->disown) object->class->disown(object);
  object_release(object);
}

napi_value table_add(call_t *call, void *object, napi_value owner, cost_t cost) {
  table_t *table = &call->instance->table;
  entry_t *entry = object && !call->failed ? take_free_entry(call, table) : NULL;
  if (!entry) {
    object_release(object);
    return NULL;
  }
  entry->object = object;
  entry->cost = cost;
  budget_t *budget = &call->instance->budgets[cost.budget];
  budget->held += cost.bytes;
  budget->count++;

  resource_id_t id = (resource_id_t)entry->generation << ID_INDEX_BITS | (entry - table->entries);
  napi_value result = make_number(call, (double)id);
  if (owner) NAPI(call, napi_create_reference, owner, 0, &entry->owner);
  if (call->failed) release_entry(call, entry);
  return result;
}

static void sweep_entry(call_t *call, entry_t *entry) {
  napi_value owner;
  if (!entry->owner || napi_get_reference_value(call->env, entry->owner, &owner) != napi_ok) return;
  if (owner) return;

  if (entry->object->class->orphan) {
    drop_owner(call, entry);
    entry->object->class->orphan(entry->object);
  } else {
    release_entry(call, entry);
  }
}

void table_sweep(call_t *call) {
  table_t *table = &call->instance->table;
  for (uint32_t start = 0; start < table->used; start += SWEEP_BATCH) {
    napi_handle_scope scope;
    if (napi_open_handle_scope(call->env, &scope) != napi_ok) return;
    uint32_t end = MIN(table->used, start + SWEEP_BATCH);
    for (uint32_t i = start; i < end; i++) sweep_entry(call, &table->entries[i]);
    napi_close_handle_scope(call->env, scope);
  }
}

void table_clear(call_t *call) {
  table_t *table = &call->instance->table;
  for (uint32_t i = 0; i < table->used; i++) {
    if (table->entries[i].object) release_entry(call, &table->entries[i]);
  }
  free(table->entries);
  *table = (table_t){.env = table->env};
}

static napi_value release(call_t *call) {
  entry_t *entry = table_find(call, id_of(call, call->args[0]));
  if (entry) release_entry(call, entry);
  return NULL;
}

static napi_value sweep(call_t *call) {
  table_sweep(call);
  return NULL;
}

const binding_t table_bindings[] = {
    {"release", release},
    {"sweep", sweep},
    {0},
};
