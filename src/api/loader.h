// The CUDA driver's functions, looked up by exact symbol on first use.
#pragma once

#include "driver_api.h"

typedef struct {
// NOLINTNEXTLINE(bugprone-macro-parentheses): the arguments are parts of a declaration
#define X(name, symbol, result, parameters, arguments) result(*name) parameters;
  DRIVER_FUNCTIONS(X)
#undef X
} driver_t;

extern driver_t driver;
