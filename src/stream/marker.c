#include "stream/marker.h"

#include <stdlib.h>

#include "api/driver_lock.h"

static mark_t *take_mark(call_t *call, context_t *context) {
  mark_t *mark = NULL;
  core_lock();
  if (!list_is_empty(&context->spare_marks)) {
    mark = CONTAINER_OF(list_take_first(&context->spare_marks), mark_t, link);
  }
  core_unlock();
  if (mark) return mark;

  mark = call_allocate(call, sizeof *mark);
  if (mark && CU(call, cuEventCreate, &mark->event, CU_EVENT_DISABLE_TIMING)) return mark;
  free(mark);
  return NULL;
}

mark_t *mark_stream(call_t *call, stream_t *stream, ticket_t ticket) {
  context_t *context = stream->object.context;
  mark_t *mark = context_enter(call, context) ? take_mark(call, context) : NULL;
  if (!mark) return NULL;

  mark->stream = stream;
  mark->ticket = ticket;
  core_lock();
  stream->pins++;
  core_unlock();
  if (CU(call, cuEventRecord, mark->event, stream->handle)) return mark;
  mark_release(mark);
  return NULL;
}

void mark_release(mark_t *mark) {
  context_t *context = mark->stream->object.context;
  core_lock();
  mark->stream->pins--;
  if (context->alive) {
    list_prepend(&context->spare_marks, &mark->link);
  } else {
    free(mark);
  }
  core_unlock();
}

bool stream_follow(call_t *call, stream_t *follower, stream_t *leader) {
  if (follower == leader) return context_enter(call, follower->object.context);

  mark_t *mark = mark_stream(call, leader, leader->issued);
  if (!mark) return false;
  bool queued = context_enter(call, follower->object.context) &&
                CU(call, cuStreamWaitEvent, follower->handle, mark->event, 0);
  mark_release(mark);
  return queued;
}

void marks_abandon(context_t *context) {
  core_lock();
  LIST_FOR_EACH (item, &context->spare_marks) free(CONTAINER_OF(item, mark_t, link));
  list_init(&context->spare_marks);
  core_unlock();
}
