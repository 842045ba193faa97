// The core lock: the one mutex for short updates of state that threads share, such as lists and
// counters. It is never held across a call to the driver, which may block for a long time.
#pragma once

#include "os/os.h"

extern os_mutex_t core_mutex;

static inline void core_lock(void) {
  os_lock(&core_mutex);
}

static inline void core_unlock(void) {
  os_unlock(&core_mutex);
}
