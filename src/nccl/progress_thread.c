// The thread behind a communicator. NCCL is in its non-blocking mode, in which alone a join or a
// first connection can be given up.

#include <stdlib.h>

#include "api/driver_lock.h"
#include "nccl/communicator.h"

#define CONFIG_MAGIC 0xcafebeef
// The release that added `blocking`. NCCL reads no further into a config that claims to be of it.
#define CONFIG_VERSION 21400
// As in the poller, but finer, since the next request starts only when this one is seen to end.
#define AGE_DIVISOR 128
// A sleep overshoots by about half of this. Until it would be so long, the thread spins.
#define SHORTEST_SLEEP_US 100
// How long it stays awake for the next request, which in a loop is about to come.
#define LINGER_US 500
#define LONGEST_SLEEP_US 8000
#define EXIT_PATIENCE_US 5000000

typedef struct {
  communicator_t *communicator;
  ncclComm_t handle;
  bool has_left;
  CUevent finished;
  int64_t started_at;
  int64_t timeout_us;
  // The first failure, which every later request shares.
  outcome_t outcome;
  const char *detail;
} conductor_t;

static os_mutex_t mutex = OS_MUTEX_INIT;
static os_cond_t changed = OS_COND_INIT;
static int running;
static atomic_bool exiting;

static bool give_up(conductor_t *conductor, outcome_t outcome, const char *detail) {
  if (conductor->outcome == OUTCOME_DONE) {
    conductor->outcome = outcome;
    conductor->detail = detail;
  }
  return false;
}

static bool check_nccl(conductor_t *conductor, ncclResult_t status) {
  return status == ncclSuccess || status == ncclInProgress ||
         give_up(conductor, OUTCOME_FAILED,
                 conductor->communicator->nccl.ncclGetErrorString(status));
}

static bool check_driver(conductor_t *conductor, CUresult status) {
  const char *text = "the driver failed";
  if (status == CUDA_SUCCESS || status == CUDA_ERROR_NOT_READY) return true;
  driver.cuGetErrorString(status, &text);
  return give_up(conductor, OUTCOME_FAILED, text);
}

static bool is_wanted(conductor_t *conductor) {
  return !(conductor->communicator->is_disposed || exiting) ||
         give_up(conductor, OUTCOME_DISPOSED, NULL);
}

// Waits for NCCL to finish the last call, and then for the event, if there is one.
static bool await_progress(conductor_t *conductor, CUevent event) {
  const nccl_t *nccl = &conductor->communicator->nccl;
  while (is_wanted(conductor)) {
    CUresult progress = event ? driver.cuEventQuery(event) : CUDA_SUCCESS;
    ncclResult_t state = ncclSuccess;
    if (!check_driver(conductor, progress)) return false;
    // A peer that is finished may leave at once, which is no failure of work that has ended.
    if (event && progress == CUDA_SUCCESS) return true;
    if (!check_nccl(conductor, nccl->ncclCommGetAsyncError(conductor->handle, &state)) ||
        !check_nccl(conductor, state)) {
      return false;
    }
    if (!event && state == ncclSuccess) return true;

    int64_t age = os_now_us() - conductor->started_at;
    if (age > conductor->timeout_us) return give_up(conductor, OUTCOME_TIMED_OUT, NULL);
    if (age / AGE_DIVISOR >= SHORTEST_SLEEP_US)
      os_sleep_us(MIN(age / AGE_DIVISOR, LONGEST_SLEEP_US));
  }
  return false;
}

static void await_conductors(void) {
  int64_t deadline = os_now_us() + EXIT_PATIENCE_US;
  os_lock(&mutex);
  exiting = true;
  os_wake_all(&changed);
  while (running > 0 && os_now_us() < deadline)
    os_wait_us(&changed, &mutex, EXIT_PATIENCE_US / 100);
  os_unlock(&mutex);
}

static void join(conductor_t *conductor) {
  const communicator_t *communicator = conductor->communicator;
  ncclConfig_t config = {
      .size = offsetof(ncclConfig_t, blocking) + sizeof config.blocking,
      .magic = CONFIG_MAGIC,
      .version = CONFIG_VERSION,
  };
  if (!check_driver(conductor, driver.cuCtxSetCurrent(communicator->object.context->handle)) ||
      !check_driver(conductor,
                    driver.cuEventCreate(&conductor->finished, CU_EVENT_DISABLE_TIMING))) {
    return;
  }
  ncclResult_t status = communicator->nccl.ncclCommInitRankConfig(
      &conductor->handle, communicator->size, communicator->id, communicator->rank, &config);
  // NCCL has set up its own teardown by now, and handlers run last to first.
  static atomic_flag is_hooked = ATOMIC_FLAG_INIT;
  if (!atomic_flag_test_and_set(&is_hooked)) (void)atexit(await_conductors);
  if (check_nccl(conductor, status)) await_progress(conductor, NULL);
}

static ncclResult_t enqueue(const nccl_t *nccl, const operation_t *op, ncclComm_t handle,
                            CUstream stream) {
  // NOLINTBEGIN(performance-no-int-to-ptr): NCCL takes device addresses as pointers
  const void *from = (void *)place_address(op->source);
  void *to = (void *)place_address(op->target);
  // NOLINTEND(performance-no-int-to-ptr)
  size_t count = op->count;
  switch (op->kind) {
    case ALL_REDUCE:
      return nccl->ncclAllReduce(from, to, count, op->type, op->reduction, handle, stream);
    case BROADCAST: return nccl->ncclBroadcast(from, to, count, op->type, op->peer, handle, stream);
    case REDUCE:
      return nccl->ncclReduce(from, to, count, op->type, op->reduction, op->peer, handle, stream);
    case ALL_GATHER: return nccl->ncclAllGather(from, to, count, op->type, handle, stream);
    case REDUCE_SCATTER:
      return nccl->ncclReduceScatter(from, to, count, op->type, op->reduction, handle, stream);
    case SEND: return nccl->ncclSend(from, count, op->type, op->peer, handle, stream);
    case RECV: return nccl->ncclRecv(to, count, op->type, op->peer, handle, stream);
  }
  return ncclInvalidArgument;
}

static void operate(conductor_t *conductor, const request_t *request) {
  const nccl_t *nccl = &conductor->communicator->nccl;
  CUstream stream = request->stream->handle;
  if (!check_nccl(conductor, nccl->ncclGroupStart())) return;
  for (size_t i = 0; i < request->count && conductor->outcome == OUTCOME_DONE; i++) {
    check_nccl(conductor, enqueue(nccl, &request->operations[i], conductor->handle, stream));
  }
  if (check_nccl(conductor, nccl->ncclGroupEnd()) && await_progress(conductor, NULL) &&
      check_driver(conductor, driver.cuEventRecord(conductor->finished, stream))) {
    await_progress(conductor, conductor->finished);
  }
}

// Sends what NCCL still holds for the peers.
static void flush(conductor_t *conductor) {
  if (check_nccl(conductor, conductor->communicator->nccl.ncclCommFinalize(conductor->handle))) {
    await_progress(conductor, NULL);
  }
}

// Returns once NCCL's kernels have stopped.
static void leave(conductor_t *conductor) {
  communicator_t *communicator = conductor->communicator;
  if (conductor->has_left) return;
  if (conductor->handle) communicator->nccl.ncclCommAbort(conductor->handle);
  if (conductor->finished) driver.cuEventDestroy(conductor->finished);
  communicator->object.context->communicators--;
  conductor->has_left = true;
}

// It is inside the gate throughout, so the reaper cannot close that and then stall behind NCCL.
static void serve(conductor_t *conductor, request_t *request) {
  conductor->started_at = os_now_us();
  conductor->timeout_us = request->timeout_us;
  gate_enter_from_background();
  if (conductor->outcome == OUTCOME_DONE && is_wanted(conductor)) {
    if (request->goal == GOAL_JOIN) join(conductor);
    if (request->goal == GOAL_OPERATE) operate(conductor, request);
    if (request->goal == GOAL_CLOSE) flush(conductor);
  }
  request->outcome = conductor->outcome;
  request->detail = conductor->detail;
  if (request->goal == GOAL_CLOSE) give_up(conductor, OUTCOME_DISPOSED, NULL);
  if (conductor->outcome != OUTCOME_DONE) leave(conductor);
  request_empty(request);
  gate_leave();

  job_finish(&request->job);
  object_release(request);
}

static void *conduct(void *data) {
  conductor_t conductor = {.communicator = data};
  link_t *requests = &conductor.communicator->requests;
  int64_t awake_until = 0;
  thread_allow_during_captures();
  os_lock(&mutex);
  while (!list_is_empty(requests) || !(conductor.communicator->is_disposed || exiting)) {
    if (list_is_empty(requests)) {
      if (os_now_us() > awake_until) os_wait(&changed, &mutex);
      os_unlock(&mutex);
      os_yield();
      os_lock(&mutex);
      continue;
    }
    request_t *request = OBJECT_OF(list_take_first(requests), request_t);
    os_unlock(&mutex);
    serve(&conductor, request);
    awake_until = os_now_us() + LINGER_US;
    os_lock(&mutex);
  }
  os_unlock(&mutex);

  gate_enter_from_background();
  leave(&conductor);
  object_release(conductor.communicator);
  gate_leave();
  os_lock(&mutex);
  running--;
  os_wake_all(&changed);
  os_unlock(&mutex);
  return NULL;
}

bool conductor_start(call_t *call, communicator_t *communicator) {
  os_lock(&mutex);
  bool started = os_start_thread("cudajs-nccl", conduct, object_retain(communicator));
  running += started;
  communicator->object.context->communicators += started;
  os_unlock(&mutex);
  if (!started) object_release(communicator);
  return started || fail_no_thread(call);
}

void conductor_submit(communicator_t *communicator, request_t *request) {
  object_retain(request);
  os_lock(&mutex);
  list_append(&communicator->requests, &request->job.object.link);
  os_wake_all(&changed);
  os_unlock(&mutex);
}

void conductor_dismiss(communicator_t *communicator) {
  os_lock(&mutex);
  communicator->is_disposed = true;
  os_wake_all(&changed);
  os_unlock(&mutex);
}
