// The routine for a library whose work is one plain call, as cuSOLVER's and cuFFT's is.
#pragma once

#include "napi/call.h"

// lib/addons/ops/abi.js describes the parameters.
bool invocation_enqueue(call_t *call, CUstream stream, void **parameters);
