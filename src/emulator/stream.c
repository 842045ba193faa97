#include "emulator/stream.h"

#include <stdlib.h>
#include <string.h>

#define HIGHEST_PRIORITY (-5)

os_cond_t task_finished = OS_COND_INIT;

static link_t running = LIST_INIT(running);
static int exclusive_drains;

static void stream_release(stream_t *stream) {
  if (--stream->refs > 0) return;
  list_remove(&stream->running);
  free(stream);
}

static void *run_tasks(void *data) {
  stream_t *stream = data;
  os_lock(&emulator_mutex);
  while (!list_is_empty(&stream->tasks) || !stream->is_destroyed) {
    if (list_is_empty(&stream->tasks)) {
      os_wait(&stream->has_work, &emulator_mutex);
      continue;
    }
    task_t *task = CONTAINER_OF(list_take_first(&stream->tasks), task_t, link);
    bool is_skipped = stream->handle.context->fault && !task->is_signal;
    os_unlock(&emulator_mutex);
    if (!is_skipped) task->run(task);
    free(task);
    os_lock(&emulator_mutex);
    stream->finished++;
    os_wake_all(&task_finished);
  }
  stream_release(stream);
  os_unlock(&emulator_mutex);
  return NULL;
}

task_t *task_append(link_t *list, const task_t *task, size_t bytes) {
  task_t *copy = malloc(bytes);
  if (!copy) return NULL;
  memcpy(copy, task, bytes);
  copy->bytes = bytes;
  list_append(list, &copy->link);
  return copy;
}

CUresult stream_enqueue(stream_t *stream, const task_t *task, size_t bytes) {
  if (stream->capture && task->is_signal) return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
  if (!stream->capture && !stream->has_thread) {
    if (!os_start_thread("emulated-stream", run_tasks, stream)) return CUDA_ERROR_OUT_OF_MEMORY;
    stream->has_thread = true;
    stream->refs++;
  }
  task_t *copy = task_append(stream->capture ? stream->capture : &stream->tasks, task, bytes);
  if (!copy || stream->capture) return copy ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
  stream->queued++;
  os_wake_one(&stream->has_work);
  return CUDA_SUCCESS;
}

static void await_queued(stream_t *stream) {
  uint64_t goal = stream->queued;
  while (stream->finished < goal) os_wait(&task_finished, &emulator_mutex);
}

void stream_drain(stream_t *stream) {
  stream->refs++;
  await_queued(stream);
  stream_release(stream);
}

void streams_drain(const context_t *context) {
  for (link_t *item = running.next; item != &running;) {
    stream_t *stream = CONTAINER_OF(item, stream_t, running);
    stream->refs++;
    if (stream->handle.context == context) await_queued(stream);
    item = item->next;
    stream_release(stream);
  }
}

void streams_drain_exclusively(const context_t *context) {
  exclusive_drains++;
  streams_drain(context);
  exclusive_drains--;
  os_wake_all(&task_finished);
}

void await_exclusive_drains(void) {
  while (exclusive_drains > 0) os_wait(&task_finished, &emulator_mutex);
}

static void stream_destroy(handle_t *handle) {
  stream_t *stream = (stream_t *)handle;
  stream->is_destroyed = true;
  os_wake_one(&stream->has_work);
  stream_release(stream);
}

CUresult emulated_cuStreamCreateWithPriority(CUstream *phStream, unsigned flags, int priority) {
  context_t *context;
  CUresult status = current_context(&context);
  if (status != CUDA_SUCCESS) return status;
  if (flags & ~CU_STREAM_NON_BLOCKING) return CUDA_ERROR_INVALID_VALUE;

  stream_t *stream = handle_create(sizeof *stream, HANDLE_STREAM, context, stream_destroy);
  if (!stream) return CUDA_ERROR_OUT_OF_MEMORY;
  list_init(&stream->tasks);
  // A new stream goes to the front of the list, so that a drain which is under way does not visit
  // it.
  list_prepend(&running, &stream->running);
  stream->has_work = (os_cond_t)OS_COND_INIT;
  stream->priority = priority > 0 ? 0 : priority;
  if (priority < HIGHEST_PRIORITY) stream->priority = HIGHEST_PRIORITY;
  stream->refs = 1;
  *phStream = stream;
  return CUDA_SUCCESS;
}

CUresult stream_resolve(CUstream *stream) {
  context_t *context;
  CUresult status = current_context(&context);
  if (status != CUDA_SUCCESS) return status;
  if (*stream) {
    return handle_is_valid(*stream, HANDLE_STREAM) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_HANDLE;
  }
  if (!context->legacy_stream) {
    status = emulated_cuStreamCreateWithPriority(&context->legacy_stream, 0, 0);
  }
  *stream = context->legacy_stream;
  return status;
}

CUresult emulated_cuStreamDestroy(CUstream hStream) {
  CUresult status = hStream ? stream_resolve(&hStream) : CUDA_ERROR_INVALID_HANDLE;
  if (status == CUDA_SUCCESS) handle_destroy(hStream);
  return status;
}

CUresult emulated_cuStreamGetPriority(CUstream hStream, int *priority) {
  CUresult status = stream_resolve(&hStream);
  if (status == CUDA_SUCCESS) *priority = hStream->priority;
  return status;
}

CUresult emulated_cuStreamGetCtx(CUstream hStream, CUcontext *pctx) {
  CUresult status = stream_resolve(&hStream);
  if (status == CUDA_SUCCESS) *pctx = hStream->handle.context;
  return status;
}

CUresult emulated_cuStreamQuery(CUstream hStream) {
  CUresult status = stream_resolve(&hStream);
  if (status != CUDA_SUCCESS) return status;
  if (hStream->capture) return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
  return hStream->finished == hStream->queued ? CUDA_SUCCESS : CUDA_ERROR_NOT_READY;
}

CUresult emulated_cuStreamSynchronize(CUstream hStream) {
  CUresult status = stream_resolve(&hStream);
  if (status != CUDA_SUCCESS) return status;
  if (hStream->capture) return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
  const context_t *context = hStream->handle.context;
  stream_drain(hStream);
  return context->fault;
}

typedef struct {
  task_t task;
  CUhostFn function;
  void *data;
} host_task_t;

static void run_host_function(task_t *task) {
  host_task_t *host = (host_task_t *)task;
  host->function(host->data);
}

CUresult emulated_cuLaunchHostFunc(CUstream hStream, CUhostFn fn, void *userData) {
  CUresult status = fn ? stream_resolve(&hStream) : CUDA_ERROR_INVALID_VALUE;
  host_task_t host = {{.run = run_host_function}, fn, userData};
  return status == CUDA_SUCCESS ? stream_enqueue(hStream, &host.task, sizeof host) : status;
}
