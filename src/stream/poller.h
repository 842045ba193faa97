// The one thread that watches every long wait. It polls because nothing else will do: a blocking
// wait on an event cannot be aborted, and a host function never runs after a fault.
#pragma once

#include "stream/wait.h"

void poller_adopt(wait_t *wait);
void *poller_run(void *unused);
