// The one thread that watches every long wait. It polls because nothing else will do: a blocking
// wait on an event cannot be aborted, and a host function never runs after a fault.
#pragma once

#include "wait.h"

void poller_adopt(wait_t *wait);
// Has it look at once, for a job that has just ended.
void poller_nudge(void);
void *poller_run(void *unused);
