// Staging buffers: pinned memory through which ordinary host memory reaches the GPU. Each has two
// slots, so that a thread can fill or empty one while the GPU works on the other.
#pragma once

#include "stream/stream.h"

// Each chunk costs three calls that contend for a lock in the driver. Slots of half this size gave
// an eighth less on an H200.
#define STAGING_SLOT_BYTES (2 * MIB)

typedef struct {
  uint8_t *data;
  CUevent done;
  // The GPU may still be using the slot, perhaps for an earlier transfer.
  bool in_flight;
  // `done` was recorded after that use. If not, only the stream can tell when the use has ended.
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
  // Wait for a staging buffer if all are in use.
  STAGING_REQUIRED,
  STAGING_OPTIONAL,
  // Optional, and kept after the call returns. Only some of the buffers may be kept, or a blocking
  // copy could wait for ever for one that its own thread holds.
  STAGING_KEPT,
} staging_need_t;

// Needs the context to be current. `is_new` tells whether it had to be made, which is slow.
staging_buffer_t *staging_acquire(call_t *call, context_t *context, staging_need_t need,
                                  bool *is_new);
void staging_release(staging_buffer_t *staging);
