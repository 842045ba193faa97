// What all Workers and all of our threads share: one lock, and the gate.
#pragma once

#include "napi/call.h"
#include "os/os.h"

// Guards the short updates of shared state. It is never held across a call to the driver.
extern os_mutex_t core_mutex;

static inline void core_lock(void) {
  os_lock(&core_mutex);
}

static inline void core_unlock(void) {
  os_unlock(&core_mutex);
}

// A thread is inside the gate whenever it may call the driver. A device reset closes the gate, so
// a context that is alive on entering stays alive until leaving.
void driver_lock_shared(void);
void driver_unlock(void);
// Called from inside: waits until this thread is the only one there. driver_unlock reopens it.
void driver_relock_exclusive(void);
// For threads that outlive JavaScript. Never returns once the process has begun to exit.
void driver_lock_shared_in_background(void);
// Closes it from outside, only if nobody is inside. driver_unlock reopens it.
bool driver_try_lock_exclusive_in_background(void);

// Keeps this thread's frees and queries from spoiling a capture that another library has begun.
void thread_allow_during_captures(void);

// Starts the background threads, once the driver is loaded.
bool process_start(call_t *call);
