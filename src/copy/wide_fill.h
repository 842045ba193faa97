// A kernel for large fills of 64 bits, which the driver has no call for.
#pragma once

#include "stream/stream.h"

// Returns false, with the call not failed, if the caller has to fill some other way. Loading the
// kernel would block, so the first large fill only starts that, on another thread.
bool wide_fill_enqueue(call_t *call, stream_t *stream, CUdeviceptr to, size_t bytes,
                       uint64_t value);
