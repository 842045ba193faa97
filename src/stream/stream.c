#include "stream/stream.h"

#include "api/driver_lock.h"
#include "napi/binding.h"
#include "stream/reaper.h"

// Every struct ever made, linked by `older`.
static stream_t *newest;
static link_t spare = LIST_INIT(spare);

void stream_advance(stream_t *stream, ticket_t completed) {
  ticket_t known = stream->completed;
  while (known < completed &&
         !atomic_compare_exchange_weak(&stream->completed, &known, completed)) {
  }
}

bool stream_lease_if_pending(stream_t *stream, ticket_t ticket) {
  if (ticket <= stream->completed) return false;
  stream->leases++;
  return true;
}

bool stream_synchronize(call_t *call, stream_t *stream) {
  ticket_t ticket = stream->issued;
  if (!context_enter(call, stream->object.context) ||
      !CU(call, cuStreamSynchronize, stream->handle)) {
    return false;
  }
  stream_advance(stream, ticket);
  return true;
}

// Asking about a stream would spoil a capture that somebody began on its raw handle.
static bool can_be_asked(call_t *call, stream_t *stream) {
  CUstreamCaptureStatus status;
  return context_enter(call, stream->object.context) &&
         CU(call, cuStreamIsCapturing, stream->handle, &status) &&
         status == CU_STREAM_CAPTURE_STATUS_NONE;
}

static void probe(call_t *call, stream_t *stream, ticket_t ticket) {
  if (stream->probed > stream->completed) {
    if (!CU_QUERY(call, cuEventQuery, stream->probe)) return;
    stream_advance(stream, stream->probed);
    if (ticket <= stream->probed) return;
  }
  ticket_t issued = stream->issued;
  if (CU_QUERY(call, cuStreamQuery, stream->handle)) {
    stream_advance(stream, issued);
  } else if (!call->failed && CU(call, cuEventRecord, stream->probe, stream->handle)) {
    stream->probed = issued;
  }
}

bool stream_has_passed(stream_t *stream, ticket_t ticket) {
  if (ticket <= stream->completed) return true;
  if (atomic_flag_test_and_set(&stream->probe_in_use)) return false;

  call_t quiet = {0};
  if (can_be_asked(&quiet, stream)) probe(&quiet, stream, ticket);
  // After a fault nothing runs again. The tickets stay pending, so that waits on them still fail.
  bool passed = ticket <= stream->completed || status_is_fatal(quiet.status);
  call_end(&quiet);
  atomic_flag_clear(&stream->probe_in_use);
  return passed;
}

static bool stream_is_idle(object_t *object) {
  stream_t *stream = (stream_t *)object;
  ticket_t last = stream->issued;
  if (!stream_has_passed(stream, last)) return false;

  core_lock();
  bool idle = stream->leases == 0 && stream->issued == last;
  if (idle) {
    stream->open = false;
    stream_advance(stream, last);
  }
  core_unlock();
  return idle;
}

static void recycle(stream_t *stream) {
  core_lock();
  list_prepend(&spare, &stream->object.link);
  core_unlock();
}

static void stream_destroy(object_t *object, bool context_alive) {
  stream_t *stream = (stream_t *)object;
  if (context_alive) {
    driver.cuEventDestroy(stream->probe);
    if (!stream->is_borrowed) driver.cuStreamDestroy(stream->handle);
  }
  recycle(stream);
}

// The handle's owner may destroy it next, so nothing must be left to ask about.
static void stream_disown(object_t *object) {
  stream_t *stream = (stream_t *)object;
  if (!stream->is_borrowed) return;
  core_lock();
  stream->open = false;
  core_unlock();
  call_t quiet = {0};
  if (stream->completed < stream->issued) stream_synchronize(&quiet, stream);
  stream_advance(stream, stream->issued);
  call_end(&quiet);
}

const object_class_t stream_class = {
    .name = "stream",
    .retire = reaper_submit,
    .is_idle = stream_is_idle,
    .destroy = stream_destroy,
    .disown = stream_disown,
};

static stream_t *take_struct(call_t *call) {
  core_lock();
  stream_t *stream;
  if (list_is_empty(&spare)) {
    stream = call_allocate(call, sizeof *stream);
    if (stream) {
      stream->older = newest;
      newest = stream;
    }
  } else {
    stream = OBJECT_OF(list_take_first(&spare), stream_t);
  }
  core_unlock();
  return stream;
}

static stream_t *adopt(call_t *call, context_t *context, CUstream handle, bool is_borrowed,
                       struct graph *capture) {
  stream_t *stream = take_struct(call);
  if (!stream) return NULL;
  if (!CU(call, cuEventCreate, &stream->probe, CU_EVENT_DISABLE_TIMING)) {
    recycle(stream);
    return NULL;
  }
  core_lock();
  object_init(&stream->object, &stream_class, context);
  stream->handle = handle;
  stream->is_borrowed = is_borrowed;
  // Any other thread's event or wait on a capturing stream would spoil the capture.
  stream->open = !capture;
  stream->capture = capture;
  core_unlock();
  return stream;
}

stream_t *stream_create(call_t *call, context_t *context, int priority, struct graph *capture) {
  CUstream handle;
  if (!context_enter(call, context) ||
      !CU(call, cuStreamCreateWithPriority, &handle, CU_STREAM_NON_BLOCKING, priority)) {
    return NULL;
  }
  stream_t *stream = adopt(call, context, handle, false, capture);
  if (!stream) driver.cuStreamDestroy(handle);
  return stream;
}

stream_t *stream_for_role(call_t *call, context_t *context, stream_role_t role) {
  if (!context_enter(call, context)) return NULL;
  stream_t **slot = &call->instance->streams[context->ordinal][role];
  if (!*slot || (*slot)->object.context != context) {
    object_release(*slot);
    *slot = stream_create(call, context, 0, NULL);
  }
  return *slot;
}

stream_t *arg_stream(call_t *call, int index) {
  stream_t *stream = table_get(call, call->args[index], &stream_class);
  return stream && context_enter(call, stream->object.context) ? stream : NULL;
}

stream_t *arg_stream_or(call_t *call, int index, context_t *context, stream_role_t role) {
  return arg_is_given(call, index) ? arg_stream(call, index) : stream_for_role(call, context, role);
}

bool streams_visit(call_t *call, context_t *context, stream_visitor_t visit, void *data) {
  core_lock();
  for (stream_t *stream = newest; stream && !call->failed; stream = stream->older) {
    if (!stream->open || !stream->object.context->alive) continue;
    if (context && stream->object.context != context) continue;
    ticket_t ticket = stream_issue(stream);
    stream->leases++;
    core_unlock();
    visit(call, stream, ticket, data);
    core_lock();
    stream->leases--;
  }
  core_unlock();
  return !call->failed;
}

static bool note_if_busy(call_t *call, stream_t *stream, ticket_t ticket, void *is_busy) {
  bool *busy = is_busy;
  *busy = *busy || !can_be_asked(call, stream) || !CU_QUERY(call, cuStreamQuery, stream->handle);
  if (!*busy) stream_advance(stream, ticket);
  return true;
}

bool streams_are_idle(context_t *context) {
  call_t quiet = {0};
  bool is_busy = false;
  // After a fault nothing runs again.
  bool is_idle = !streams_visit(&quiet, context, note_if_busy, &is_busy) || !is_busy;
  call_end(&quiet);
  return is_idle;
}

void streams_abandon(context_t *context) {
  core_lock();
  for (stream_t *stream = newest; stream; stream = stream->older) {
    if (stream->object.context == context) stream_advance(stream, stream->issued);
  }
  core_unlock();
}

// streamCreate(owner, device, priority)
static napi_value create(call_t *call) {
  collect_if_due(call, BUDGET_HANDLES);
  context_t *context = arg_context(call, 1);
  int priority = arg_int(call, 2);
  if (call->failed) return NULL;

  stream_t *stream = stream_create(call, context, priority, NULL);
  if (!stream && reclaim_after_failure(call)) stream = stream_create(call, context, priority, NULL);
  return table_add(call, stream, call->args[0], HEAVY_HANDLE_COST);
}

// streamBorrow(device, handle). It lasts until it is released.
static napi_value borrow(call_t *call) {
  context_t *context = arg_context(call, 0);
  CUstream raw = arg_address(call, 1);
  CUcontext home;
  if (call->failed || !CU(call, cuStreamGetCtx, raw, &home)) return NULL;
  if (home != context->handle) {
    fail(call, FAILURE_TYPE,
         "The stream is not in the primary context of device %d. Pass { device }",
         context->ordinal);
    return NULL;
  }
  return table_add(call, adopt(call, context, raw, true, NULL), NULL, NO_COST);
}

static napi_value handle(call_t *call) {
  stream_t *stream = arg_stream(call, 0);
  return stream ? make_address(call, stream->handle) : NULL;
}

static napi_value priority(call_t *call) {
  stream_t *stream = arg_stream(call, 0);
  int value;
  if (!stream || !CU(call, cuStreamGetPriority, stream->handle, &value)) return NULL;
  return make_number(call, value);
}

static napi_value query(call_t *call) {
  stream_t *stream = arg_stream(call, 0);
  if (!stream) return NULL;

  ticket_t issued = stream->issued;
  bool idle = CU_QUERY(call, cuStreamQuery, stream->handle);
  if (idle) stream_advance(stream, issued);
  return make_bool(call, idle);
}

static napi_value synchronize(call_t *call) {
  stream_t *stream = arg_stream(call, 0);
  if (stream) stream_synchronize(call, stream);
  return NULL;
}

// streamDefault(device): an id for this thread's default stream.
static napi_value default_stream(call_t *call) {
  context_t *context = arg_context(call, 0);
  stream_t *stream = context ? stream_for_role(call, context, STREAM_DEFAULT) : NULL;
  return stream ? table_add(call, object_retain(stream), NULL, NO_COST) : NULL;
}

const binding_t stream_bindings[] = {
    {"streamDefault", default_stream},  {"streamCreate", create},
    {"streamBorrow", borrow},           {"streamHandle", handle},
    {"streamPriority", priority},       {"streamQuery", query},
    {"streamSynchronize", synchronize}, {0},
};
