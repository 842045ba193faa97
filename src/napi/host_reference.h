// A host reference keeps a JavaScript value alive because it owns bytes that the GPU may touch: a
// registered SharedArrayBuffer, say, or another library's buffer.
#pragma once

#include "napi/call.h"

typedef struct host_reference host_reference_t;

// Set `blocks_exit` if the bytes are freed when the JavaScript thread ends. That thread then waits
// for the reference to be released first.
host_reference_t *host_reference_create(call_t *call, napi_value value, bool blocks_exit);
// Says that the GPU has finished with the bytes. Any thread may call this, and null is allowed.
// Only its own JavaScript thread can drop the value, so that thread is notified.
void host_reference_release(host_reference_t *reference);

// For an instance whose JavaScript has been collected. Returns whether no reference is left.
bool host_references_drop_released(call_t *call);

// These two are for when the JavaScript thread ends.
bool host_references_block_exit(instance_t *instance);
void host_references_tear_down(call_t *call);
