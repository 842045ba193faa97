// Copies between ordinary host memory and a buffer. The driver never sees the host pointer, so it
// does not matter whether that is registered, wholly or in part. A blocking copy runs to its end. A
// promised one runs in slices, and between two slices the host's bytes may move or vanish. So the
// slices may run on another thread only when they fill an array that no user has seen yet.

#include <stdlib.h>
#include <string.h>

#include "api/driver_lock.h"
#include "copy/pool.h"
#include "copy/staging.h"
#include "device/resource.h"
#include "memory/memory.h"
#include "napi/binding.h"
#include "os/os.h"
#include "stream/wait.h"

// Each slice ends with the threads waiting for the slowest, so shorter slices lower the throughput.
#define SLICE_US 1500
#define UNATTENDED_SLICE_US 20000
#define NO_DEADLINE INT64_MAX
#define SMALLEST_CHUNK (128 * KIB)
// What a thread can copy in the time that the driver takes over one more chunk.
#define UPLOAD_OVERHEAD_BYTES (64 * KIB)
#define DOWNLOAD_OVERHEAD_BYTES (16 * KIB)
// Waking another thread of the copy pool pays only if it has this much to copy.
#define BYTES_PER_THREAD (256 * KIB)

typedef struct {
  // This reads as done, except while a background thread is running the transfer.
  job_t job;
  atomic_bool is_dropped;
  place_t place;
  size_t bytes;
  bool is_upload;
  size_t chunk;
  // The first chunk is shorter by this much, and `claimed` counts as if it were not.
  size_t skew;
  atomic_size_t claimed;
  atomic_size_t moved;
  staging_buffer_t *staging_buffers[COPY_POOL_LIMIT];
  int staging_count;

  // Valid during one run.
  uint8_t *host;
  int64_t deadline;
  atomic_int status;
  const char *failed_function;
} transfer_t;

static bool is_late(const transfer_t *transfer) {
  return transfer->deadline != NO_DEADLINE &&
         (transfer->is_dropped || os_now_us() >= transfer->deadline);
}

static bool await_slot(call_t *call, const transfer_t *transfer, staging_buffer_t *staging,
                       staging_slot_t *slot) {
  CUstream stream = staging->stream->handle;
  if (transfer->deadline == NO_DEADLINE) {
    return slot->has_event ? CU(call, cuEventSynchronize, slot->done)
                           : CU(call, cuStreamSynchronize, stream);
  }
  do {
    if (slot->has_event ? CU_QUERY(call, cuEventQuery, slot->done)
                        : CU_QUERY(call, cuStreamQuery, stream)) {
      return true;
    }
  } while (!call->failed && !is_late(transfer));
  return false;
}

static void finish_chunk(transfer_t *transfer, staging_slot_t *slot) {
  if (!transfer->is_upload) memcpy(transfer->host + slot->offset, slot->data, slot->bytes);
  transfer->moved += slot->bytes;
  slot->bytes = 0;
}

static bool start_chunk(call_t *call, transfer_t *transfer, staging_buffer_t *staging,
                        staging_slot_t *slot) {
  size_t start = atomic_fetch_add(&transfer->claimed, transfer->chunk);
  slot->offset = MAX(start, transfer->skew) - transfer->skew;
  if (slot->offset >= transfer->bytes) return true;
  slot->bytes = MIN(start + transfer->chunk - transfer->skew, transfer->bytes) - slot->offset;
  slot->in_flight = true;
  slot->has_event = false;

  CUdeviceptr device = place_address(transfer->place) + slot->offset;
  CUstream stream = staging->stream->handle;
  if (transfer->is_upload) {
    memcpy(slot->data, transfer->host + slot->offset, slot->bytes);
    if (!CU(call, cuMemcpyHtoDAsync, device, slot->data, slot->bytes, stream)) return false;
  } else if (!CU(call, cuMemcpyDtoHAsync, slot->data, device, slot->bytes, stream)) {
    return false;
  }
  // Nothing follows the last chunk on its stream, so it needs no event.
  if (slot->offset + slot->bytes == transfer->bytes) return true;
  slot->has_event = CU(call, cuEventRecord, slot->done, stream);
  return slot->has_event;
}

static bool staging_has_work(const transfer_t *transfer, const staging_buffer_t *staging) {
  return transfer->claimed < transfer->bytes + transfer->skew || staging->slots[0].bytes ||
         staging->slots[1].bytes;
}

static void copy_chunks(call_t *call, transfer_t *transfer, staging_buffer_t *staging) {
  while (staging_has_work(transfer, staging) && transfer->status == CUDA_SUCCESS) {
    staging_slot_t *slot = &staging->slots[staging->next_slot];
    if (slot->in_flight && !await_slot(call, transfer, staging, slot)) return;
    slot->in_flight = false;
    if (slot->bytes) finish_chunk(transfer, slot);
    if (!start_chunk(call, transfer, staging, slot)) return;
    staging->next_slot ^= 1;
    if (is_late(transfer)) return;
  }
}

static void run_copy_task(void *data, int index) {
  transfer_t *transfer = data;
  staging_buffer_t *staging = transfer->staging_buffers[index];
  call_t call = {0};
  if (context_enter(&call, staging->stream->object.context)) copy_chunks(&call, transfer, staging);

  int none = CUDA_SUCCESS;
  if (call.failed && atomic_compare_exchange_strong(&transfer->status, &none, call.status)) {
    transfer->failed_function = call.function;
  }
  call_end(&call);
}

// Work left in flight counts as a use, so giving up on the transfer frees nothing under the GPU.
static void note_unfinished_work(transfer_t *transfer) {
  for (int i = 0; i < transfer->staging_count; i++) {
    staging_buffer_t *staging = transfer->staging_buffers[i];
    if (staging->slots[0].in_flight || staging->slots[1].in_flight) {
      usage_add(transfer->place.memory->usage, staging->stream);
    } else {
      stream_advance(staging->stream, staging->stream->issued);
    }
  }
}

// Large chunks keep the GPU waiting for the first one, and small ones each add the driver's
// overhead. The total is least when a chunk is the geometric mean of the overhead and the whole
// copy.
static size_t chunk_for(size_t bytes, bool is_upload) {
  size_t overhead = is_upload ? UPLOAD_OVERHEAD_BYTES : DOWNLOAD_OVERHEAD_BYTES;
  size_t chunk = SMALLEST_CHUNK;
  while (chunk < STAGING_SLOT_BYTES && chunk / overhead * chunk < bytes) chunk *= 2;
  return chunk;
}

static int threads_wanted(const transfer_t *transfer) {
  size_t shares = transfer->bytes / MAX(transfer->chunk, BYTES_PER_THREAD);
  return shares < 2 ? 1 : (int)MIN((size_t)copy_pool_size(), shares);
}

static void acquire_staging(call_t *call, transfer_t *transfer) {
  context_t *context = transfer->place.memory->object.context;
  bool blocking = transfer->deadline == NO_DEADLINE;
  while (transfer->staging_count < threads_wanted(transfer)) {
    staging_need_t need = transfer->staging_count == 0 ? STAGING_REQUIRED : STAGING_OPTIONAL;
    bool is_new;
    staging_buffer_t *staging =
        staging_acquire(call, context, blocking ? need : STAGING_KEPT, &is_new);
    if (!staging) break;
    transfer->staging_buffers[transfer->staging_count++] = staging;
    // Making a staging buffer takes about as long as a slice, so each slice makes at most one.
    if (is_new && !blocking && transfer->job.is_done) break;
  }
  if (call->status == CUDA_ERROR_OUT_OF_MEMORY && transfer->staging_count > 0)
    call_clear_failure(call);
}

static void release_staging(transfer_t *transfer) {
  while (transfer->staging_count > 0)
    staging_release(transfer->staging_buffers[--transfer->staging_count]);
}

// Two threads that first touch one huge page each clear a page for it. So in fresh memory, chunks
// end where pages do.
static void align_to_fresh_pages(transfer_t *transfer) {
  if (transfer->claimed == 0 && transfer->chunk == STAGING_SLOT_BYTES && !transfer->is_upload &&
      !os_is_resident(transfer->host + transfer->bytes / 2)) {
    transfer->skew = (uintptr_t)transfer->host % STAGING_SLOT_BYTES;
  }
}

static void run_staged(call_t *call, transfer_t *transfer) {
  align_to_fresh_pages(transfer);
  if (!context_enter(call, transfer->place.memory->object.context)) return;
  acquire_staging(call, transfer);
  if (call->failed || transfer->staging_count == 0) return;

  copy_pool_run(transfer->staging_count, run_copy_task, transfer);
  note_unfinished_work(transfer);
  check_cuda(call, transfer->failed_function, (CUresult)transfer->status);
}

static void run_direct(transfer_t *transfer, uint8_t *host_view, size_t chunk) {
  do {
    size_t at = transfer->moved;
    size_t part = MIN(chunk, transfer->bytes - at);
    if (transfer->is_upload) {
      memmove(host_view + at, transfer->host + at, part);
    } else {
      memmove(transfer->host + at, host_view + at, part);
    }
    transfer->moved += part;
  } while (transfer->moved < transfer->bytes && !is_late(transfer));
}

static void run(call_t *call, transfer_t *transfer, uint8_t *host, int64_t deadline) {
  if (transfer->bytes == 0) return;
  transfer->host = host;
  transfer->deadline = deadline;

  memory_t *memory = transfer->place.memory;
  uint8_t *host_view = memory->host ? memory->host + transfer->place.offset : NULL;
  if (host_view && host_view < host + transfer->bytes && host < host_view + transfer->bytes) {
    // The host array is a view of this same buffer, and only one memmove gets that right.
    run_direct(transfer, host_view, transfer->bytes);
  } else if (host_view && memory->is_on_host) {
    run_direct(transfer, host_view, STAGING_SLOT_BYTES);
  } else {
    run_staged(call, transfer);
  }
}

// Reads (isUpload, bytes, memory, offset).
static void arg_transfer(call_t *call, transfer_t *transfer) {
  transfer->is_upload = arg_bool(call, 0);
  transfer->bytes = arg_size(call, 1);
  transfer->place = arg_place(call, 2, transfer->bytes);
  transfer->chunk = chunk_for(transfer->bytes, transfer->is_upload);
}

static uint8_t *arg_host(call_t *call, int index, size_t needed) {
  bytes_t host = arg_bytes(call, index);
  if (host.length < needed) {
    fail(call, FAILURE_TYPE, "The host array was detached or shrunk before the copy ended");
  }
  return host.data;
}

// transferNow(isUpload, bytes, memory, offset, typedArray)
static napi_value transfer_now(call_t *call) {
  transfer_t transfer = {0};
  arg_transfer(call, &transfer);
  uint8_t *host = arg_host(call, 4, transfer.bytes);
  if (call->failed || !usage_synchronize(call, transfer.place.memory->usage)) return NULL;

  run(call, &transfer, host, NO_DEADLINE);
  release_staging(&transfer);
  return NULL;
}

static void transfer_retire(object_t *object) {
  transfer_t *transfer = (transfer_t *)object;
  release_staging(transfer);
  object_release(transfer->place.memory);
  free(transfer);
}

// The host array may be collected as soon as this returns, so the background thread has to stop
// first.
static void transfer_disown(object_t *object) {
  transfer_t *transfer = (transfer_t *)object;
  transfer->is_dropped = true;
  while (!transfer->job.is_done) os_yield();
}

static const object_class_t transfer_class = {
    .name = "buffer",
    .retire = transfer_retire,
    .disown = transfer_disown,
};

// transferBegin(isUpload, bytes, memory, offset). It holds the memory until it is released.
static napi_value begin(call_t *call) {
  transfer_t *transfer = call_allocate(call, sizeof *transfer);
  if (!transfer) return NULL;
  arg_transfer(call, transfer);
  if (call->failed) {
    free(transfer);
    return NULL;
  }
  transfer->job.is_done = true;
  object_init(&transfer->job.object, &transfer_class, transfer->place.memory->object.context);
  object_retain(transfer->place.memory);
  return table_add(call, transfer, NULL, NO_COST);
}

// transferStep(transfer, typedArray): works for one slice, whatever the GPU is doing.
static napi_value step(call_t *call) {
  transfer_t *transfer = resource_get(call, call->args[0], &transfer_class);
  if (!transfer || !memory_check_not_revoked(call, transfer->place.memory)) return NULL;
  uint8_t *host = arg_host(call, 1, transfer->bytes);
  if (call->failed) return NULL;

  size_t moved_before = transfer->moved;
  run(call, transfer, host, os_now_us() + SLICE_US);
  if (transfer->moved == transfer->bytes) {
    release_staging(transfer);
    return make_number(call, STEP_DONE);
  }
  if (transfer->moved > moved_before) return make_number(call, STEP_MORE);
  return make_number(call, transfer->staging_count > 0 ? STEP_STALLED : STEP_NO_STAGING);
}

// This stops when a slice moves nothing. The next transferStep finds out whether the transfer has
// finished, stalled or failed.
static void *run_unattended(void *data) {
  transfer_t *transfer = data;
  thread_allow_during_captures();
  for (bool is_moving = true; is_moving && !transfer->is_dropped;) {
    size_t moved_before = transfer->moved;
    call_t quiet = {0};
    driver_lock_shared_in_background();
    run(&quiet, transfer, transfer->host, os_now_us() + UNATTENDED_SLICE_US);
    is_moving =
        !quiet.failed && moved_before < transfer->moved && transfer->moved < transfer->bytes;
    call_end(&quiet);
    driver_unlock();
  }
  job_finish(&transfer->job);
  driver_lock_shared_in_background();
  object_release(transfer);
  driver_unlock();
  return NULL;
}

// transferUnattended(transfer, typedArray): gives a wait. Until that ends, or the transfer is
// released, the caller keeps the array alive and out of anyone's reach.
static napi_value start_unattended(call_t *call) {
  transfer_t *transfer = resource_get(call, call->args[0], &transfer_class);
  uint8_t *host = transfer ? arg_host(call, 1, transfer->bytes) : NULL;
  wait_t *wait = wait_create(call);
  if (!transfer || !wait) return NULL;

  transfer->host = host;
  transfer->job.is_done = false;
  wait->job = object_retain(transfer);
  // With no thread, the steps that follow do all the work.
  if (!os_start_thread("cudajs-read", run_unattended, object_retain(transfer))) {
    transfer->job.is_done = true;
    object_release(transfer);
  }
  return table_add(call, wait, NULL, NO_COST);
}

// waitForTransfer(transfer): for the GPU to catch up with a transfer that has stalled.
static napi_value wait_for_staging(call_t *call) {
  transfer_t *transfer = resource_get(call, call->args[0], &transfer_class);
  wait_t *wait = wait_create(call);
  for (int i = 0; !call->failed && i < transfer->staging_count; i++) {
    stream_t *stream = transfer->staging_buffers[i]->stream;
    wait_add_stream(call, stream, stream_issue(stream), wait);
  }
  return table_add(call, wait, NULL, NO_COST);
}

// preferHugePages(typedArray): first touching fresh memory costs more than copying into it.
static napi_value prefer_huge_pages(call_t *call) {
  bytes_t host = arg_bytes(call, 0);
  os_prefer_huge_pages(host.data, host.length);
  return NULL;
}

const binding_t transfer_bindings[] = {
    {"transferNow", transfer_now},
    {"transferBegin", begin},
    {"transferStep", step},
    {"transferUnattended", start_unattended},
    {"waitForTransfer", wait_for_staging},
    {"preferHugePages", prefer_huge_pages},
    {0},
};
