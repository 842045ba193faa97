// What a promise waits for: points in some streams, an event, or a job on another thread.
#pragma once

#include "stream/event.h"
#include "stream/marker.h"

typedef struct {
  object_t object;
  atomic_bool is_done;
  // The wait that was last handed over for it. Guarded by the core lock.
  struct wait *watcher;
} job_t;

// Marks the job done and notifies its watcher at once, rather than at the poller's next pass.
void job_finish(job_t *job);

typedef struct wait {
  object_t object;
  link_t markers;
  event_t *event;
  job_t *job;

  // Set when it is handed to the poller, which alone touches it until `settled`.
  instance_t *listener;
  resource_id_t id;
  int64_t handed_over_at;

  atomic_bool settled;
  CUresult status;
} wait_t;

extern const object_class_t wait_class;

wait_t *wait_create(call_t *call);
// A stream_visitor_t that adds the stream's present end to `wait`.
bool wait_add_stream(call_t *call, stream_t *stream, ticket_t ticket, void *wait);

// Checks without blocking, and returns whether the wait has settled. The poller numbers its passes
// from 1, so as to ask only once in each about a busy stream. Others pass 0.
bool wait_poll(wait_t *wait, uint64_t pass);
