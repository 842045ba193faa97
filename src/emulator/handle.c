// The set of live handles.

#include <search.h>
#include <stdlib.h>

#include "emulator/emulator.h"

static void *by_address;
static link_t all = LIST_INIT(all);
static int counts[HANDLE_KIND_COUNT];

static int compare_addresses(const void *a, const void *b) {
  return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

void *handle_create(size_t bytes, handle_kind_t kind, context_t *context,
                    void (*destroy)(handle_t *)) {
  handle_t *handle = calloc(1, bytes);
  if (!handle || !tsearch(handle, &by_address, compare_addresses)) {
    free(handle);
    return NULL;
  }
  handle->kind = kind;
  handle->context = context;
  handle->destroy = destroy;
  list_append(&all, &handle->link);
  counts[kind]++;
  return handle;
}

bool handle_is_valid(const void *handle, handle_kind_t kind) {
  return handle && tfind(handle, &by_address, compare_addresses) &&
         ((const handle_t *)handle)->kind == kind;
}

void handle_destroy(void *pointer) {
  handle_t *handle = pointer;
  tdelete(handle, &by_address, compare_addresses);
  list_remove(&handle->link);
  counts[handle->kind]--;
  handle->destroy(handle);
}

void handles_destroy_all(const context_t *context) {
  link_t doomed = LIST_INIT(doomed);
  LIST_FOR_EACH (item, &all) {
    if (CONTAINER_OF(item, handle_t, link)->context != context) continue;
    list_remove(item);
    list_append(&doomed, item);
  }
  // Oldest first, so that an owner goes before the handles that it made, and takes them along.
  while (!list_is_empty(&doomed)) handle_destroy(CONTAINER_OF(doomed.next, handle_t, link));
}

int handle_count(handle_kind_t kind) {
  return counts[kind];
}
