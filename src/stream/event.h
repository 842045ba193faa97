// The events that users make.
#pragma once

#include "napi/object.h"

typedef struct {
  object_t object;
  CUevent handle;
  // Somebody else made the handle, and will destroy it.
  bool is_borrowed;
  // Set if another process made the event.
  object_t *import;
} event_t;

extern const object_class_t event_class;

// Enters the event's context.
event_t *arg_event(call_t *call, int index);
