// The thread that gives resources back to the driver. Freeing stalls behind every running kernel,
// so no JavaScript thread does it.
#pragma once

#include "object.h"

// Destroys the object once it is idle.
void reaper_submit(object_t *object);
// Blocks until everything submitted so far is destroyed.
void reaper_drain(void);
void *reaper_run(void *unused);
