#include "nccl/communicator.h"

void request_empty(request_t *request) {
  for (; request->count > 0; request->count--) {
    object_release(request->operations[request->count - 1].source.memory);
    object_release(request->operations[request->count - 1].target.memory);
  }
  object_release(request->stream);
  request->stream = NULL;
}
