// Creates and destroys streams, and reads them from arguments. This is apart from stream.h because
// destroying a stream needs the reaper, while the reaper needs to ask how far streams have got.
#pragma once

#include "stream/stream.h"

extern const object_class_t stream_class;

// `capture` is null, except for the stream of a graph that is being captured.
stream_t *stream_create(call_t *call, context_t *context, int priority, struct usage_list *capture);
// This thread's own stream for a role, made on first use. Enters the context.
stream_t *stream_for_role(call_t *call, context_t *context, stream_role_t role);
// Enters the stream's context.
stream_t *arg_stream(call_t *call, int index);
// An argument that is not given means this thread's stream for `role` on `context`.
stream_t *arg_stream_or(call_t *call, int index, context_t *context, stream_role_t role);
