#include "stream/event.h"

#include <stdlib.h>

#include "device/resource.h"
#include "napi/binding.h"
#include "napi/collect.h"
#include "stream/reaper.h"
#include "stream/stream_object.h"

static void event_retire(object_t *object) {
  object_release(((event_t *)object)->import);
  reaper_submit(object);
}

static void event_destroy(object_t *object, bool context_alive) {
  event_t *event = (event_t *)object;
  if (context_alive && event->handle && !event->is_borrowed) driver.cuEventDestroy(event->handle);
  free(event);
}

const object_class_t event_class = {
    .name = "event",
    .retire = event_retire,
    .destroy = event_destroy,
};

event_t *arg_event(call_t *call, int index) {
  event_t *event = resource_get(call, call->args[index], &event_class);
  return event && context_enter(call, event->object.context) ? event : NULL;
}

// eventCreate(owner, device, timing, interprocess)
static napi_value create(call_t *call) {
  collect_if_due(call, BUDGET_HANDLES);
  context_t *context = arg_context(call, 1);
  bool timing = arg_bool(call, 2);
  bool interprocess = arg_bool(call, 3);
  if (call->failed) return NULL;

  unsigned flags =
      (timing ? 0 : CU_EVENT_DISABLE_TIMING) | (interprocess ? CU_EVENT_INTERPROCESS : 0);
  event_t *event = object_create(call, sizeof *event, &event_class, context);
  if (event) CU(call, cuEventCreate, &event->handle, flags);
  return table_add(call, event, call->args[0], LIGHT_HANDLE_COST);
}

// eventBorrow(owner, device, handle)
static napi_value borrow(call_t *call) {
  context_t *context = arg_context(call, 1);
  CUevent raw = arg_address(call, 2);
  event_t *event = call->failed ? NULL : object_create(call, sizeof *event, &event_class, context);
  if (!event) return NULL;
  event->handle = raw;
  event->is_borrowed = true;
  return table_add(call, event, call->args[0], NO_COST);
}

static napi_value handle(call_t *call) {
  event_t *event = arg_event(call, 0);
  return event ? make_address(call, event->handle) : NULL;
}

// eventRecord(event, stream)
static napi_value record(call_t *call) {
  event_t *event = arg_event(call, 0);
  stream_t *stream = arg_stream(call, 1);
  if (!call->failed) CU(call, cuEventRecord, event->handle, stream->handle);
  return NULL;
}

// eventWait(event, stream)
static napi_value make_stream_wait(call_t *call) {
  event_t *event = arg_event(call, 0);
  stream_t *stream = arg_stream(call, 1);
  if (!call->failed) CU(call, cuStreamWaitEvent, stream->handle, event->handle, 0);
  return NULL;
}

static napi_value query(call_t *call) {
  event_t *event = arg_event(call, 0);
  return event ? make_bool(call, CU_QUERY(call, cuEventQuery, event->handle)) : NULL;
}

static napi_value synchronize(call_t *call) {
  event_t *event = arg_event(call, 0);
  if (event) CU(call, cuEventSynchronize, event->handle);
  return NULL;
}

static napi_value elapsed(call_t *call) {
  event_t *start = arg_event(call, 0);
  event_t *end = arg_event(call, 1);
  if (call->failed) return NULL;

  float milliseconds;
  if (!CU(call, cuEventElapsedTime, &milliseconds, start->handle, end->handle)) return NULL;
  return make_number(call, milliseconds);
}

const binding_t event_bindings[] = {
    {"eventCreate", create},           {"eventBorrow", borrow},         {"eventHandle", handle},
    {"eventRecord", record},           {"eventWait", make_stream_wait}, {"eventQuery", query},
    {"eventSynchronize", synchronize}, {"eventElapsed", elapsed},       {0},
};
