#include "stream/wait.h"

#include <stdlib.h>

#include "device/resource.h"
#include "napi/binding.h"
#include "napi/core_lock.h"
#include "stream/stream_object.h"

static void wait_retire(object_t *object) {
  wait_t *wait = (wait_t *)object;
  LIST_FOR_EACH (item, &wait->markers) marker_release(CONTAINER_OF(item, marker_t, link));
  if (wait->job) {
    core_lock();
    if (wait->job->watcher == wait) wait->job->watcher = NULL;
    core_unlock();
  }
  object_release(wait->event);
  object_release(wait->job);
  object_release(wait->listener);
  free(wait);
}

const object_class_t wait_class = {.name = "wait", .retire = wait_retire};

wait_t *wait_create(call_t *call) {
  wait_t *wait = call->failed ? NULL : object_create(call, sizeof *wait, &wait_class, NULL);
  if (wait) list_init(&wait->markers);
  return wait;
}

void job_finish(job_t *job) {
  core_lock();
  job->is_done = true;
  if (job->watcher) instance_notify(job->watcher->listener, job->watcher->id);
  core_unlock();
}

bool wait_add_stream(call_t *call, stream_t *stream, ticket_t ticket, void *wait) {
  marker_t *marker = marker_record(call, stream, ticket);
  if (marker) list_append(&((wait_t *)wait)->markers, &marker->link);
  return marker != NULL;
}

static bool event_is_done(call_t *call, context_t *context, CUevent event) {
  if (!context->alive) return fail_status(call, "cuEventQuery", CUDA_ERROR_CONTEXT_IS_DESTROYED);
  return context_enter(call, context) && CU_QUERY(call, cuEventQuery, event);
}

static bool marker_is_done(call_t *call, marker_t *marker, uint64_t pass) {
  stream_t *stream = marker->stream;
  if (marker->ticket <= stream->completed) return true;
  if (pass && stream->busy_in_pass == pass) return false;

  if (event_is_done(call, stream->object.context, marker->event)) {
    stream_advance(stream, marker->ticket);
    return true;
  }
  if (pass && !call->failed) stream->busy_in_pass = pass;
  return false;
}

static bool all_done(call_t *call, wait_t *wait, uint64_t pass) {
  if (wait->job) return wait->job->is_done;
  LIST_FOR_EACH (item, &wait->markers) {
    if (!marker_is_done(call, CONTAINER_OF(item, marker_t, link), pass)) return false;
  }
  return !wait->event || event_is_done(call, wait->event->object.context, wait->event->handle);
}

bool wait_poll(wait_t *wait, uint64_t pass) {
  call_t quiet = {0};
  bool settled = all_done(&quiet, wait, pass) || quiet.failed;
  if (settled) {
    wait->status = quiet.status;
    wait->settled = true;
  }
  call_end(&quiet);
  return settled;
}

// Spinning on cuStreamQuery first, to save the event, makes a short wait no faster.
static napi_value for_stream(call_t *call) {
  stream_t *stream = arg_stream(call, 0);
  wait_t *wait = wait_create(call);
  // A new ticket also covers work that was queued on the raw handle.
  if (wait) wait_add_stream(call, stream, stream_issue(stream), wait);
  return table_add(call, wait, NULL, NO_COST);
}

static napi_value for_event(call_t *call) {
  event_t *event = arg_event(call, 0);
  wait_t *wait = wait_create(call);
  if (wait) wait->event = object_retain(event);
  return table_add(call, wait, NULL, NO_COST);
}

static napi_value for_device(call_t *call) {
  device_t *device = arg_device(call, 0);
  wait_t *wait = wait_create(call);
  context_t *context = wait ? context_find(device) : NULL;
  if (context) streams_visit(call, context, wait_add_stream, wait);
  return table_add(call, wait, NULL, NO_COST);
}

static bool poll_for(wait_t *wait, int64_t microseconds) {
  int64_t deadline = os_now_us() + microseconds;
  while (!wait_poll(wait, 0)) {
    if (os_now_us() >= deadline) return false;
  }
  return true;
}

// waitPoll(wait, microseconds?): whether it ends within that time. Throws if it ended in a failure.
static napi_value poll_briefly(call_t *call) {
  wait_t *wait = resource_get(call, call->args[0], &wait_class);
  int64_t patience = arg_is_given(call, 1) ? arg_uint(call, 1) : 0;
  if (call->failed) return NULL;
  if (wait->job) return make_bool(call, wait->job->is_done);

  bool settled = wait->settled || (!wait->listener && poll_for(wait, patience));
  if (settled) check_cuda(call, "cuEventQuery", wait->status);
  return make_bool(call, settled);
}

const binding_t wait_bindings[] = {
    {"waitForStream", for_stream},
    {"waitForEvent", for_event},
    {"waitForDevice", for_device},

    {"waitPoll", poll_briefly},

    {0},
};
