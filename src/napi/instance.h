// The addon's state for one load of the JavaScript. The main thread and each Worker usually have
// one, but a test runner loads the JavaScript again for every file.
#pragma once

#include "napi/table_entry.h"

typedef struct stream stream_t;

typedef enum {
  // Takes queued work for which the user names no stream.
  STREAM_DEFAULT,
  // Carries the blocking methods, so that they never wait for unrelated work.
  STREAM_BLOCKING,
  STREAM_ROLE_COUNT
} stream_role_t;

struct instance {
  // Other threads hold it to send notifications, so it can outlive its JavaScript thread.
  object_t object;
  // Its place in thread_instances(), for as long as it is connected.
  link_t thread_link;
  // Weak references to the two functions that JavaScript connected.
  napi_ref make_error;
  napi_ref listener;
  table_t table;
  budget_t budgets[BUDGET_COUNT];
  bool is_in_scope;
  stream_t *streams[MAX_DEVICES][STREAM_ROLE_COUNT];
  // Whether the thread's end has to wait until what it held has been destroyed.
  bool must_drain_reaper;

  // Guarded by the core lock.
  napi_threadsafe_function notifier;
  link_t host_references;
  link_t released_references;
};

void instance_create(call_t *call);
// The connected instances of the calling thread.
link_t *thread_instances(void);
// Calls the JavaScript listener from any thread, if it still exists. Needs the core lock.
void instance_notify(instance_t *instance, resource_id_t id);
