// The driver's and NVRTC's functions, looked up by exact symbol on first use.
#pragma once

#include <stdbool.h>

#include "driver_api.h"
#include "nvrtc_api.h"

typedef struct {
// NOLINTNEXTLINE(bugprone-macro-parentheses): the arguments are parts of a declaration
#define X(name, symbol, result, parameters, arguments) result(*name) parameters;
  DRIVER_FUNCTIONS(X)
#undef X
} driver_t;

extern driver_t driver;

typedef struct {
// NOLINTNEXTLINE(bugprone-macro-parentheses): the arguments are parts of a declaration
#define X(name, symbol, result, parameters, arguments) result(*name) parameters;
  NVRTC_FUNCTIONS(X)
#undef X
} nvrtc_t;

struct call;
// A process may use several NVRTCs, so each user has its own table. `builtins` may be empty.
bool nvrtc_open(struct call *call, const char *path, const char *builtins, nvrtc_t *nvrtc);
