// The one thread that watches every long wait. It polls because nothing else will do: a blocking
// wait on an event cannot be aborted, and a host function never runs after a fault.
#pragma once

void *poller_run(void *unused);
