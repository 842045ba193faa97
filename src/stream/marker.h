// A point in a stream, held by an event that the context lends out.
#pragma once

#include "stream/stream.h"

typedef struct {
  link_t link;
  CUevent event;
  // Pinned for as long as the marker is out.
  stream_t *stream;
  ticket_t ticket;
} marker_t;

// Marks the present end of a stream that is held or pinned. `ticket` is already issued.
marker_t *marker_record(call_t *call, stream_t *stream, ticket_t ticket);
void marker_release(marker_t *marker);
// Makes `follower` wait for what is queued on `leader` now. Leaves the follower's context current.
bool stream_follow(call_t *call, stream_t *follower, stream_t *leader);
// After a reset, which destroyed the events.
void markers_abandon(context_t *context);
