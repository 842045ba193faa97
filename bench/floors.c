// The part of some work that no binding could leave out, and nothing else.

#include <node_api.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

#include "baseline.h"
#include "copy/host_copy.h"
#include "util/macros.h"

#define PIECE_BYTES (256 * KIB)
#define MAX_THREADS 64

typedef struct {
  const uint8_t *from;
  size_t bytes;
  uint8_t *ring;
  size_t ring_bytes;
  atomic_size_t claimed;
} staging_t;

static void *stage_pieces(void *data) {
  staging_t *own = data;
  for (size_t at; (at = atomic_fetch_add(&own->claimed, PIECE_BYTES)) < own->bytes;)
    copy_past_cache(own->ring + at % own->ring_bytes, own->from + at, PIECE_BYTES);
  return NULL;
}

// All the traffic of an upload through a pinned ring, with none of the waiting. Threads fill the
// ring while the GPU empties it, and neither minds the other, so what arrives is garbage. `bytes`
// is a multiple of `ring_bytes`, and that of a piece.
EXPORT CUresult stage_blindly(CUdeviceptr to, const void *from, size_t bytes, void *ring,
                              size_t ring_bytes, int thread_count) {
  staging_t staging = {from, bytes, ring, ring_bytes, 0};
  CUresult status = CUDA_SUCCESS;
  for (size_t at = 0; at < bytes && !status; at += ring_bytes)
    status = cu.cuMemcpyHtoDAsync(to + at, ring, ring_bytes, NULL);
  pthread_t threads[MAX_THREADS];
  int started = 0;
  while (started < MIN(thread_count - 1, MAX_THREADS) &&
         pthread_create(&threads[started], NULL, stage_pieces, &staging) == 0)
    started++;
  stage_pieces(&staging);
  for (int i = 0; i < started; i++) pthread_join(threads[i], NULL);
  return status ? status : cu.cuStreamSynchronize(NULL);
}

// A handle does not say how large its memory is, and an array cannot be checked without that.
EXPORT CUresult open_and_measure(const void *bytes, CUdeviceptr *address) {
  CUipcMemHandle handle;
  memcpy(&handle, bytes, sizeof handle);
  CUresult status = cu.cuIpcOpenMemHandle(address, handle, CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS);
  CUdeviceptr base;
  size_t size;
  return status ? status : cu.cuMemGetAddressRange(&base, &size, *address);
}

static void *as_handle(double number) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): JavaScript has handles as numbers
  return (void *)(uintptr_t)number;
}

static napi_value throw_if_failed(napi_env env, CUresult status) {
  if (status) napi_throw_error(env, NULL, "The driver refused");
  return NULL;
}

// launch(add, stream, y, x, by, length), with handles and addresses as numbers that nothing checks.
static napi_value launch_unchecked(napi_env env, napi_callback_info info) {
  napi_value args[6];
  double given[COUNT_OF(args)] = {0};
  size_t count = COUNT_OF(args);
  napi_get_cb_info(env, info, &count, args, NULL, NULL);
  for (size_t i = 0; i < COUNT_OF(args); i++) napi_get_value_double(env, args[i], &given[i]);
  CUdeviceptr y = (CUdeviceptr)given[2];
  CUdeviceptr x = (CUdeviceptr)given[3];
  float by = (float)given[4];
  int length = (int)given[5];
  void *parameters[] = {&y, &x, &by, &length};
  return throw_if_failed(env, cu.cuLaunchKernel(as_handle(given[0]), 1, 1, 1, length, 1, 1, 0,
                                                as_handle(given[1]), parameters, NULL));
}

// spin(stream): asks until the stream is idle. A wait that must be able to give up cannot block.
static napi_value spin(napi_env env, napi_callback_info info) {
  napi_value arg;
  double stream = 0;
  size_t count = 1;
  napi_get_cb_info(env, info, &count, &arg, NULL, NULL);
  napi_get_value_double(env, arg, &stream);
  CUresult status;
  do {
    status = cu.cuStreamQuery(as_handle(stream));
  } while (status == CUDA_ERROR_NOT_READY);
  return throw_if_failed(env, status);
}

NAPI_MODULE_INIT() {
  const napi_property_descriptor functions[] = {
      {.utf8name = "launch", .method = launch_unchecked},
      {.utf8name = "spin", .method = spin},
  };
  napi_define_properties(env, exports, COUNT_OF(functions), functions);
  return exports;
}
