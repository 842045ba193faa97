// A point in a stream, recorded in an event from the context's pool.
#pragma once

#include "stream/stream.h"

typedef struct {
  link_t link;
  CUevent event;
  // The marker leases it until the marker is released.
  stream_t *stream;
  ticket_t ticket;
} marker_t;

// Marks the present end of a stream that the caller holds or leases. `ticket` is already issued.
marker_t *marker_record(call_t *call, stream_t *stream, ticket_t ticket);
void marker_release(marker_t *marker);
// Makes `follower` wait for what is queued on `leader` now. Leaves the follower's context current.
bool stream_follow(call_t *call, stream_t *follower, stream_t *leader);
// Forgets the context's spare markers. Call it after a reset, which has destroyed their events.
void markers_abandon(context_t *context);
