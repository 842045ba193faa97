// The CUDA graphs of one sequence. A graph has addresses built in, so there is one for each set of
// addresses that has come more than once. None of them holds any memory: a graph is launched only
// when the caller has just checked that very set.
#pragma once

#include "napi/call.h"

#define MAX_REPLAYS 16

typedef struct {
  uint64_t *addresses;
  // Null until the addresses come a second time.
  CUgraphExec executable;
  uint64_t last_use;
} replay_t;

typedef struct {
  replay_t each[MAX_REPLAYS];
  uint64_t uses;
  // The driver refused a capture, so no more are tried.
  bool has_given_up;
} replays_t;

typedef bool (*enqueue_t)(call_t *call, CUstream stream, void *data);

// Gives the graph of what `enqueue` queues, or null if the caller should queue that itself. It
// never fails the call.
CUgraphExec replays_find(call_t *call, replays_t *replays, const uint64_t *addresses, size_t count,
                         enqueue_t enqueue, void *data);
void replays_free(replays_t *replays, bool context_alive);
