// The header of every resource: its class, a count of its holders, and its context.
#pragma once

#include <stdatomic.h>

#include "napi/call.h"
#include "util/list.h"

typedef struct object object_t;

typedef struct {
  // How messages name it.
  const char *name;
  // Runs when the last holder lets go, on any thread, so it must not block. What needs the driver
  // goes on to the reaper, which calls the next two.
  void (*retire)(object_t *object);
  bool (*is_idle)(object_t *object);
  // The object's context is current, unless `context_alive` is false and the driver's side is gone.
  void (*destroy)(object_t *object, bool context_alive);
  // If set, runs on the JavaScript thread as that lets go, whoever else still holds the object.
  void (*disown)(object_t *object);
  // If set, collecting the JavaScript owner calls this and does not release the object.
  void (*orphan)(object_t *object);
  // Called for an object in a context's cache when the cache is emptied, to have it destroyed.
  void (*evict)(object_t *object);
} object_class_t;

struct object {
  const object_class_t *class;
  atomic_uint refs;
  // Null for an object that survives a device reset.
  context_t *context;
  // Its place in the one list that holds it: a cache's, the poller's or the reaper's.
  link_t link;
  // Only the reaper uses these two.
  uint64_t reaper_sequence;
  size_t stalling_bytes;
};

#define OBJECT_OF(item, type) ((type *)CONTAINER_OF(item, object_t, link))

static inline void object_init(object_t *object, const object_class_t *class, context_t *context) {
  object->class = class;
  object->context = context;
  atomic_store(&object->refs, 1);
  list_init(&object->link);
}

// Allocates a zeroed struct of `bytes` that begins with an object_t.
static inline void *object_create(call_t *call, size_t bytes, const object_class_t *class,
                                  context_t *context) {
  object_t *object = call_allocate(call, bytes);
  if (object) object_init(object, class, context);
  return object;
}

static inline void *object_retain(void *object) {
  atomic_fetch_add(&((object_t *)object)->refs, 1);
  return object;
}

// For an object found in a list that does not hold it: fails if it is already retiring.
static inline bool object_try_retain(object_t *object) {
  unsigned refs = atomic_load(&object->refs);
  while (refs > 0 && !atomic_compare_exchange_weak(&object->refs, &refs, refs + 1)) {
  }
  return refs > 0;
}

static inline void object_release(void *pointer) {
  object_t *object = pointer;
  if (object && atomic_fetch_sub(&object->refs, 1) == 1) object->class->retire(object);
}
