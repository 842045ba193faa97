// Pinned slots through which ordinary host memory reaches the GPU. A staging has two, so that one
// thread can fill or empty one while the GPU works on the other.
#pragma once

#include "stream/stream.h"

// Each chunk costs three calls that contend for a lock in the driver. Slots of half this size gave
// an eighth less on an H200.
#define STAGING_SLOT_BYTES (2 * MIB)

typedef struct {
  uint8_t *data;
  CUevent done;
  // The GPU may still be using it, perhaps for the staging's last borrower.
  bool in_flight;
  // `done` was recorded behind that use. Otherwise only the stream can tell.
  bool has_event;
  // The part of the present transfer that it carries.
  size_t offset;
  size_t bytes;
} staging_slot_t;

typedef struct {
  object_t object;
  stream_t *stream;
  staging_slot_t slots[2];
  int next_slot;
  bool is_kept_across_calls;
} staging_buffer_t;

typedef enum {
  // Wait for a staging if all are out.
  STAGING_REQUIRED,
  STAGING_OPTIONAL,
  // Optional, and to be kept after the call returns. Only some staging_buffers may be, or a
  // blocking copy
  // could wait for a staging that its own thread holds.
  STAGING_KEPT,
} staging_need_t;

// Needs the context to be current. `is_new` tells whether it had to be made, which is slow.
staging_buffer_t *staging_acquire(call_t *call, context_t *context, staging_need_t need,
                                  bool *is_new);
void staging_release(staging_buffer_t *staging);
