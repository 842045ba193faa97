#pragma once

#include "small_float.h"

CUDAJS_SMALL_FLOAT(__nv_bfloat16, 8, bfloat16)
using nv_bfloat16 = __nv_bfloat16;
