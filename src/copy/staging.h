// Pinned slots through which ordinary host memory reaches the GPU. A lane has two, so that one
// thread can fill or empty one while the GPU works on the other.
#pragma once

#include "stream/stream.h"

// Each chunk costs three calls that contend for a lock in the driver. Slots of half this size gave
// an eighth less on an H200.
#define SLOT_BYTES (2 * MIB)

typedef struct {
  uint8_t *data;
  CUevent done;
  // The GPU may still be using it, perhaps for the lane's last borrower.
  bool in_flight;
  // `done` was recorded behind that use. Otherwise only the stream can tell.
  bool is_marked;
  // The part of the present transfer that it carries.
  size_t offset;
  size_t bytes;
} slot_t;

typedef struct {
  link_t link;
  stream_t *stream;
  slot_t slots[2];
  int turn;
  bool is_kept_across_calls;
} lane_t;

typedef enum {
  // Wait for a lane if all are out.
  LANE_REQUIRED,
  LANE_OPTIONAL,
  // Optional, and to be kept after the call returns. Only some lanes may be, or a blocking copy
  // could wait for a lane that its own thread holds.
  LANE_KEPT,
} lane_need_t;

// Needs the context to be current. `is_new` tells whether it had to be made, which is slow.
lane_t *lane_borrow(call_t *call, context_t *context, lane_need_t need, bool *is_new);
void lane_return(lane_t *lane);
// After a reset, which freed the slots.
void lanes_abandon(context_t *context);
