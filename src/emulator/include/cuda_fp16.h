#pragma once

#include "small_float.h"

CUDAJS_SMALL_FLOAT(__half, 5, half)
using half = __half;
