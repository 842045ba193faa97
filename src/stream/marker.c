#include "stream/marker.h"

#include <stdlib.h>

#include "napi/core_lock.h"

static marker_t *take_marker(call_t *call, context_t *context) {
  marker_t *marker = NULL;
  core_lock();
  if (!list_is_empty(&context->spare_markers)) {
    marker = CONTAINER_OF(list_take_first(&context->spare_markers), marker_t, link);
  }
  core_unlock();
  if (marker) return marker;

  marker = call_allocate(call, sizeof *marker);
  if (marker && CU(call, cuEventCreate, &marker->event, CU_EVENT_DISABLE_TIMING)) return marker;
  free(marker);
  return NULL;
}

marker_t *marker_record(call_t *call, stream_t *stream, ticket_t ticket) {
  context_t *context = stream->object.context;
  marker_t *marker = context_enter(call, context) ? take_marker(call, context) : NULL;
  if (!marker) return NULL;

  marker->stream = stream;
  marker->ticket = ticket;
  core_lock();
  stream->leases++;
  core_unlock();
  if (CU(call, cuEventRecord, marker->event, stream->handle)) return marker;
  marker_release(marker);
  return NULL;
}

void marker_release(marker_t *marker) {
  context_t *context = marker->stream->object.context;
  core_lock();
  marker->stream->leases--;
  if (context->alive) {
    list_prepend(&context->spare_markers, &marker->link);
  } else {
    free(marker);
  }
  core_unlock();
}

bool stream_follow(call_t *call, stream_t *follower, stream_t *leader) {
  if (follower == leader) return context_enter(call, follower->object.context);

  marker_t *marker = marker_record(call, leader, leader->issued);
  if (!marker) return false;
  bool queued = context_enter(call, follower->object.context) &&
                CU(call, cuStreamWaitEvent, follower->handle, marker->event, 0);
  marker_release(marker);
  return queued;
}

void markers_abandon(context_t *context) {
  core_lock();
  LIST_FOR_EACH (item, &context->spare_markers) free(CONTAINER_OF(item, marker_t, link));
  list_init(&context->spare_markers);
  core_unlock();
}
