// What a graph holds while it is being captured, and the temporaries that it can use again.
//
// A temporary is a block that the capture allocated for its own work to write first. Captured work
// runs in order, so once nothing but the graph holds a temporary, later work in the same capture
// can have it. It never goes back to the allocator while the graph lives.
#pragma once

#include "memory/memory.h"

typedef struct capture {
  // This comes first, because the recording stream's pointer to it also leads to the capture.
  usage_list_t held;
  // The temporaries that JavaScript still has, and those that it has let go of. Both lists are
  // guarded by the core lock.
  link_t in_use;
  link_t spare;
} capture_t;

// The capture that a stream records for, or null.
static inline capture_t *capture_of(const stream_t *stream) {
  return (capture_t *)stream->capture;
}

void capture_init(capture_t *capture);
// Makes a newly allocated block a temporary, which the graph holds from now on.
void capture_add_temporary(capture_t *capture, memory_t *memory);
// Gives a reference to a temporary of this capacity that nothing else can touch, or null.
memory_t *capture_take_spare(capture_t *capture, const context_t *context, size_t capacity);
// Call when the capture ends. The graph goes on holding its temporaries.
void capture_finish(capture_t *capture);
