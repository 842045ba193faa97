#include "memory/capture.h"

#include "napi/core_lock.h"

void capture_init(capture_t *capture) {
  list_init(&capture->in_use);
  list_init(&capture->spare);
}

void capture_add_temporary(capture_t *capture, memory_t *memory) {
  if (!usage_list_add(&capture->held, memory->usage)) return;
  memory->usage->held_by = &capture->held;
  core_lock();
  list_append(&capture->in_use, &memory->object.link);
  memory->spare_list = &capture->spare;
  core_unlock();
}

// An export, a promised copy or work on another stream may outlast the array. Needs the core lock.
static bool is_only_in_graph(memory_t *memory) {
  return memory->object.refs == 1 && !memory->was_exported &&
         usage_is_known_over(memory->usage, NULL);
}

memory_t *capture_take_spare(capture_t *capture, const context_t *context, size_t capacity) {
  memory_t *found = NULL;
  core_lock();
  LIST_FOR_EACH (item, &capture->spare) {
    memory_t *memory = OBJECT_OF(item, memory_t);
    if (memory->capacity != capacity || memory->object.context != context) continue;
    if (!is_only_in_graph(memory)) continue;
    list_remove(item);
    list_append(&capture->in_use, item);
    found = object_retain(memory);
    break;
  }
  core_unlock();
  return found;
}

void capture_finish(capture_t *capture) {
  core_lock();
  list_take_all(&capture->spare, &capture->in_use);
  while (!list_is_empty(&capture->spare)) {
    memory_t *memory = OBJECT_OF(list_take_first(&capture->spare), memory_t);
    memory->spare_list = NULL;
    memory->usage->held_by = NULL;
  }
  core_unlock();
}
