#include "kernel/replays.h"

#include <stdlib.h>
#include <string.h>

static CUgraphExec capture(call_t *call, enqueue_t enqueue, void *data) {
  CUstream recorder;
  if (!CU(call, cuStreamCreateWithPriority, &recorder, CU_STREAM_NON_BLOCKING, 0)) return NULL;
  CUgraph graph = NULL;
  CUgraphExec executable = NULL;
  if (CU(call, cuStreamBeginCapture, recorder, CU_STREAM_CAPTURE_MODE_RELAXED)) {
    enqueue(call, recorder, data);
    CU(call, cuStreamEndCapture, recorder, &graph);
  }
  if (!call->failed) CU(call, cuGraphInstantiateWithFlags, &executable, graph, 0);
  if (graph) driver.cuGraphDestroy(graph);
  driver.cuStreamDestroy(recorder);
  return call->failed ? NULL : executable;
}

// The driver puts off destroying a graph that is still running.
static void forget(replay_t *replay, bool context_alive) {
  if (replay->executable && context_alive) driver.cuGraphExecDestroy(replay->executable);
  free(replay->addresses);
  *replay = (replay_t){0};
}

CUgraphExec replays_find(call_t *call, replays_t *replays, const uint64_t *addresses, size_t count,
                         enqueue_t enqueue, void *data) {
  const size_t bytes = count * sizeof *addresses;
  replay_t *oldest = replays->each;
  for (replay_t *replay = replays->each; replay < replays->each + MAX_REPLAYS; replay++) {
    if (replay->last_use < oldest->last_use) oldest = replay;
    if (!replay->addresses || memcmp(replay->addresses, addresses, bytes) != 0) continue;
    replay->last_use = ++replays->uses;
    if (!replay->executable && !replays->has_given_up) {
      replay->executable = capture(call, enqueue, data);
      replays->has_given_up = call->failed;
      call_clear_failure(call);
    }
    return replay->executable;
  }
  forget(oldest, true);
  oldest->addresses = malloc(MAX(bytes, 1));
  if (oldest->addresses) memcpy(oldest->addresses, addresses, bytes);
  oldest->last_use = ++replays->uses;
  return NULL;
}

void replays_free(replays_t *replays, bool context_alive) {
  for (int i = 0; i < MAX_REPLAYS; i++) forget(&replays->each[i], context_alive);
}
