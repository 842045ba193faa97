// An NCCL communicator. JavaScript submits requests, and the communicator's progress thread makes
// every call to NCCL but the last.
#pragma once

#include "memory/memory.h"
#include "nccl_abi.h"
#include "nccl_api.h"
#include "stream/wait.h"

typedef struct {
  NCCL_FUNCTIONS(FUNCTION_POINTER)
} nccl_t;

typedef struct {
  operation_kind_t kind;
  ncclDataType_t type;
  ncclRedOp_t reduction;
  int peer;
  size_t count;
  // Both memories are held.
  place_t source;
  place_t target;
} operation_t;

typedef struct {
  job_t job;
  goal_t goal;
  int64_t timeout_us;
  // Valid once the job is done.
  outcome_t outcome;
  const char *detail;

  stream_t *stream;
  size_t count;
  operation_t operations[];
} request_t;

typedef struct {
  object_t object;
  nccl_t nccl;
  ncclUniqueId id;
  int rank;
  int size;
  // The stream for requests that name none, so that waiting for a peer holds up no other work.
  stream_t *stream;
  atomic_bool is_disposed;
  // What a closing communicator hands to the thread that destroys it, and that thread's answer.
  ncclComm_t finalized;
  atomic_bool is_destroyed;
  // In place from when the progress thread starts until NCCL has been left.
  reset_blocker_t reset_blocker;
  // Guarded by the progress threads' lock.
  link_t requests;
} communicator_t;

// Lets go of its stream and memories.
void request_empty(request_t *request);
