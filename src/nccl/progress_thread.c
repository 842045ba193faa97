// The thread behind a communicator. It uses NCCL's non-blocking mode, because only that lets a join
// or a first connection be aborted.

#include "nccl/progress_thread.h"

#include <stdlib.h>

#include "api/driver_lock.h"
#include "os/os.h"

#define CONFIG_MAGIC 0xcafebeef
// The NCCL release that added `blocking`. Given this version, NCCL reads none of the later fields.
#define CONFIG_VERSION 21400
// The thread sleeps for this fraction of a request's age. That is less than the poller does,
// because the next request starts only when this one is seen to end.
#define AGE_DIVISOR 128
// A sleep overshoots by about half of this, so the thread spins rather than take a shorter one.
#define SHORTEST_SLEEP_US 100
// How long the thread stays awake after a request, since in a loop the next one follows at once.
#define LINGER_US 500
#define LONGEST_SLEEP_US 8000
#define EXIT_PATIENCE_US 5000000

typedef struct {
  communicator_t *communicator;
  ncclComm_t handle;
  bool has_left;
  // Whether another thread has taken over the handle, and the lifting of the block on resets.
  bool has_destroyer;
  CUevent finished;
  int64_t started_at;
  int64_t timeout_us;
  // The first failure, which every later request shares.
  outcome_t outcome;
  const char *detail;
} progress_t;

static os_mutex_t mutex = OS_MUTEX_INIT;
static os_cond_t changed = OS_COND_INIT;
static int running;
static atomic_bool exiting;

static bool give_up(progress_t *progress, outcome_t outcome, const char *detail) {
  if (progress->outcome == OUTCOME_DONE) {
    progress->outcome = outcome;
    progress->detail = detail;
  }
  return false;
}

static bool check_nccl(progress_t *progress, ncclResult_t status) {
  return status == ncclSuccess || status == ncclInProgress ||
         give_up(progress, OUTCOME_FAILED, progress->communicator->nccl.ncclGetErrorString(status));
}

static bool check_driver(progress_t *progress, CUresult status) {
  const char *text = "the driver failed";
  if (status == CUDA_SUCCESS || status == CUDA_ERROR_NOT_READY) return true;
  driver.cuGetErrorString(status, &text);
  return give_up(progress, OUTCOME_FAILED, text);
}

static bool is_wanted(progress_t *progress) {
  return !(progress->communicator->is_disposed || exiting) ||
         give_up(progress, OUTCOME_DISPOSED, NULL);
}

// Call this between polls. False means that the request's time is up.
static bool pause_in_time(progress_t *progress) {
  int64_t age = os_now_us() - progress->started_at;
  if (age > progress->timeout_us) return give_up(progress, OUTCOME_TIMED_OUT, NULL);
  if (age / AGE_DIVISOR >= SHORTEST_SLEEP_US) os_sleep_us(MIN(age / AGE_DIVISOR, LONGEST_SLEEP_US));
  return true;
}

// Waits for NCCL to finish the last call, and then for the event, if there is one.
static bool await_completion(progress_t *progress, CUevent event) {
  const nccl_t *nccl = &progress->communicator->nccl;
  while (is_wanted(progress)) {
    CUresult event_status = event ? driver.cuEventQuery(event) : CUDA_SUCCESS;
    ncclResult_t state = ncclSuccess;
    if (!check_driver(progress, event_status)) return false;
    // A peer that is finished may leave at once, which is no failure of work that has ended.
    if (event && event_status == CUDA_SUCCESS) return true;
    if (!check_nccl(progress, nccl->ncclCommGetAsyncError(progress->handle, &state)) ||
        !check_nccl(progress, state)) {
      return false;
    }
    if (!event && state == ncclSuccess) return true;
    if (!pause_in_time(progress)) return false;
  }
  return false;
}

static void await_progress_threads(void) {
  int64_t deadline = os_now_us() + EXIT_PATIENCE_US;
  os_lock(&mutex);
  exiting = true;
  os_wake_all(&changed);
  while (running > 0 && os_now_us() < deadline)
    os_wait_us(&changed, &mutex, EXIT_PATIENCE_US / 100);
  os_unlock(&mutex);
}

static void join(progress_t *progress) {
  const communicator_t *communicator = progress->communicator;
  ncclConfig_t config = {
      .size = offsetof(ncclConfig_t, blocking) + sizeof config.blocking,
      .magic = CONFIG_MAGIC,
      .version = CONFIG_VERSION,
  };
  if (!check_driver(progress, driver.cuCtxSetCurrent(communicator->object.context->handle)) ||
      !check_driver(progress, driver.cuEventCreate(&progress->finished, CU_EVENT_DISABLE_TIMING))) {
    return;
  }
  ncclResult_t status = communicator->nccl.ncclCommInitRankConfig(
      &progress->handle, communicator->size, communicator->id, communicator->rank, &config);
  // NCCL has set up its own teardown by now, and handlers run last to first.
  static atomic_flag is_hooked = ATOMIC_FLAG_INIT;
  if (!atomic_flag_test_and_set(&is_hooked)) (void)atexit(await_progress_threads);
  if (check_nccl(progress, status)) await_completion(progress, NULL);
}

static ncclResult_t enqueue(const nccl_t *nccl, const operation_t *op, ncclComm_t handle,
                            CUstream stream) {
  // NOLINTBEGIN(performance-no-int-to-ptr): NCCL takes device addresses as pointers
  const void *from = (void *)place_address(op->source);
  void *to = (void *)place_address(op->target);
  // NOLINTEND(performance-no-int-to-ptr)
  size_t count = op->count;
  switch (op->kind) {
    case OPERATION_KIND_ALL_REDUCE:
      return nccl->ncclAllReduce(from, to, count, op->type, op->reduction, handle, stream);
    case OPERATION_KIND_BROADCAST:
      return nccl->ncclBroadcast(from, to, count, op->type, op->peer, handle, stream);
    case OPERATION_KIND_REDUCE:
      return nccl->ncclReduce(from, to, count, op->type, op->reduction, op->peer, handle, stream);
    case OPERATION_KIND_ALL_GATHER:
      return nccl->ncclAllGather(from, to, count, op->type, handle, stream);
    case OPERATION_KIND_REDUCE_SCATTER:
      return nccl->ncclReduceScatter(from, to, count, op->type, op->reduction, handle, stream);
    case OPERATION_KIND_SEND:
      return nccl->ncclSend(from, count, op->type, op->peer, handle, stream);
    case OPERATION_KIND_RECV: return nccl->ncclRecv(to, count, op->type, op->peer, handle, stream);
  }
  return ncclInvalidArgument;
}

static void operate(progress_t *progress, const request_t *request) {
  const nccl_t *nccl = &progress->communicator->nccl;
  CUstream stream = request->stream->handle;
  if (!check_nccl(progress, nccl->ncclGroupStart())) return;
  for (size_t i = 0; i < request->count && progress->outcome == OUTCOME_DONE; i++) {
    check_nccl(progress, enqueue(nccl, &request->operations[i], progress->handle, stream));
  }
  if (check_nccl(progress, nccl->ncclGroupEnd()) && await_completion(progress, NULL) &&
      check_driver(progress, driver.cuEventRecord(progress->finished, stream))) {
    await_completion(progress, progress->finished);
  }
}

// The thread holds the communicator, and the process waits for it at exit.
static bool start_thread(const char *name, void *(*run)(void *), communicator_t *communicator) {
  os_lock(&mutex);
  bool started = os_start_thread(name, run, object_retain(communicator));
  running += started;
  os_unlock(&mutex);
  if (!started) object_release(communicator);
  return started;
}

static void *end_thread(communicator_t *communicator) {
  driver_lock_shared_in_background();
  object_release(communicator);
  driver_unlock();
  os_lock(&mutex);
  running--;
  os_wake_all(&changed);
  os_unlock(&mutex);
  return NULL;
}

static void *run_destroyer(void *data) {
  communicator_t *communicator = data;
  thread_allow_during_captures();
  driver.cuCtxSetCurrent(communicator->object.context->handle);
  communicator->nccl.ncclCommDestroy(communicator->finalized);
  context_unblock_reset(&communicator->reset_blocker);
  communicator->is_destroyed = true;
  return end_thread(communicator);
}

// Sends what NCCL still holds for the peers. A kernel ends before its last bytes have gone out, and
// an abort would drop those even after ncclCommFinalize. Only ncclCommDestroy waits for them. That
// cannot be interrupted, so it runs on a thread which this one can give up on.
static void flush(progress_t *progress) {
  communicator_t *communicator = progress->communicator;
  if (!check_nccl(progress, communicator->nccl.ncclCommFinalize(progress->handle)) ||
      !await_completion(progress, NULL)) {
    return;
  }
  communicator->finalized = progress->handle;
  progress->has_destroyer = start_thread("cudajs-nccl-end", run_destroyer, communicator);
  if (!progress->has_destroyer) give_up(progress, OUTCOME_FAILED, "no thread could be started");
  while (progress->has_destroyer && !communicator->is_destroyed) {
    if (!is_wanted(progress) || !pause_in_time(progress)) return;
  }
}

// Returns once NCCL's kernels have stopped.
static void leave(progress_t *progress) {
  communicator_t *communicator = progress->communicator;
  if (progress->has_left) return;
  if (!progress->has_destroyer) {
    if (progress->handle) communicator->nccl.ncclCommAbort(progress->handle);
    context_unblock_reset(&communicator->reset_blocker);
  }
  if (progress->finished) driver.cuEventDestroy(progress->finished);
  progress->has_left = true;
}

// This holds the driver lock throughout. Otherwise the reaper could take the lock exclusively, and
// then stall every thread while its free waits for NCCL's kernel.
static void serve(progress_t *progress, request_t *request) {
  progress->started_at = os_now_us();
  progress->timeout_us = request->timeout_us;
  driver_lock_shared_in_background();
  if (progress->outcome == OUTCOME_DONE && is_wanted(progress)) {
    if (request->goal == GOAL_JOIN) join(progress);
    if (request->goal == GOAL_OPERATE) operate(progress, request);
    if (request->goal == GOAL_CLOSE) flush(progress);
  }
  request->outcome = progress->outcome;
  request->detail = progress->detail;
  if (request->goal == GOAL_CLOSE) give_up(progress, OUTCOME_DISPOSED, NULL);
  if (progress->outcome != OUTCOME_DONE) leave(progress);
  request_empty(request);
  driver_unlock();

  job_finish(&request->job);
  object_release(request);
}

static void *run_progress_thread(void *data) {
  progress_t progress = {.communicator = data};
  link_t *requests = &progress.communicator->requests;
  int64_t awake_until = 0;
  thread_allow_during_captures();
  os_lock(&mutex);
  while (!list_is_empty(requests) || !(progress.communicator->is_disposed || exiting)) {
    if (list_is_empty(requests)) {
      if (os_now_us() > awake_until) os_wait(&changed, &mutex);
      os_unlock(&mutex);
      os_yield();
      os_lock(&mutex);
      continue;
    }
    request_t *request = OBJECT_OF(list_take_first(requests), request_t);
    os_unlock(&mutex);
    serve(&progress, request);
    awake_until = os_now_us() + LINGER_US;
    os_lock(&mutex);
  }
  os_unlock(&mutex);

  driver_lock_shared_in_background();
  leave(&progress);
  driver_unlock();
  return end_thread(progress.communicator);
}

bool progress_thread_start(call_t *call, communicator_t *communicator) {
  context_block_reset(communicator->object.context, &communicator->reset_blocker,
                      "its communicators have closed");
  if (start_thread("cudajs-nccl", run_progress_thread, communicator)) return true;
  context_unblock_reset(&communicator->reset_blocker);
  return fail_no_thread(call);
}

void progress_thread_submit(communicator_t *communicator, request_t *request) {
  object_retain(request);
  os_lock(&mutex);
  list_append(&communicator->requests, &request->job.object.link);
  os_wake_all(&changed);
  os_unlock(&mutex);
}

void progress_thread_stop(communicator_t *communicator) {
  os_lock(&mutex);
  communicator->is_disposed = true;
  os_wake_all(&changed);
  os_unlock(&mutex);
}
