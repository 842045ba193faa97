#include "api/driver_lock.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "device/context.h"
#include "stream/poller.h"
#include "stream/reaper.h"

#define EXIT_PATIENCE_US 200000

os_mutex_t core_mutex = OS_MUTEX_INIT;

static os_rwlock_t gate = OS_RWLOCK_INIT;
static atomic_bool exiting;
// Held by a thread that waits to close the gate. Busy Workers would otherwise never leave it empty.
static os_mutex_t turnstile = OS_MUTEX_INIT;
static atomic_int closers;

void gate_enter(void) {
  if (closers > 0) {
    os_lock(&turnstile);
    os_unlock(&turnstile);
  }
  os_read_lock(&gate);
}

void gate_leave(void) {
  os_rw_unlock(&gate);
}

void gate_close(void) {
  os_rw_unlock(&gate);
  closers++;
  os_lock(&turnstile);
  os_write_lock(&gate);
  os_unlock(&turnstile);
  closers--;
}

void gate_enter_from_background(void) {
  static os_cond_t never = OS_COND_INIT;
  // It skips the turnstile, since a thread inside may be waiting for this one.
  os_read_lock(&gate);
  if (!exiting) return;
  gate_leave();
  core_lock();
  for (;;) os_wait(&never, &core_mutex);
}

bool gate_try_close_from_background(void) {
  if (!os_write_lock_within_us(&gate, 0)) return false;
  if (!exiting) return true;
  gate_leave();
  return false;
}

void thread_allow_during_captures(void) {
  CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
  gate_enter_from_background();
  driver.cuThreadExchangeStreamCaptureMode(&mode);
  gate_leave();
}

// The driver tears itself down at exit, so our threads have to be out of it by then. One that is
// stuck behind a long kernel is not worth holding the exit for.
static void park_background_threads(void) {
  exiting = true;
  if (os_write_lock_within_us(&gate, EXIT_PATIENCE_US)) os_rw_unlock(&gate);
}

bool process_start(call_t *call) {
  static bool reaper_started;
  static bool poller_started;
  if (!context_find_devices(call)) return false;

  reaper_started = reaper_started || os_start_thread("cudajs-reaper", reaper_run, NULL);
  poller_started = poller_started || os_start_thread("cudajs-poller", poller_run, NULL);
  if (!reaper_started || !poller_started || atexit(park_background_threads) != 0) {
    return fail_no_thread(call);
  }
  return true;
}
