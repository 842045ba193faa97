// Each communicator has a progress thread, which makes every call to NCCL on it. So a dead peer is
// noticed, and the kernel that waits for it is ended, even while JavaScript blocks.
#pragma once

#include "nccl/communicator.h"

bool progress_thread_start(call_t *call, communicator_t *communicator);
// The progress thread holds the request until it is done.
void progress_thread_submit(communicator_t *communicator, request_t *request);
// Aborts what is under way, fails what is queued, and ends the thread.
void progress_thread_stop(communicator_t *communicator);
