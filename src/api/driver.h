// The CUDA driver's functions that the core calls. A process has one driver.
#pragma once

#include <stdbool.h>

#include "api/library.h"
#include "driver_api.h"

// Devices past this many are ignored.
#define MAX_DEVICES 64

typedef struct {
  DRIVER_FUNCTIONS(FUNCTION_POINTER)
} driver_t;

extern driver_t driver;

// Fills in `driver`. Returns false if the library has no cuInit, and so is not a CUDA driver.
bool driver_load_symbols(void *library);

// Whether the status reports a fault: an error that ends the GPU context.
bool status_is_fatal(CUresult status);
