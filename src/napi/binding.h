// A binding is a C function that JavaScript can call. One dispatcher calls them all.
#pragma once

#include "napi/values.h"

// `run` is called with the driver lock held, shared. If it fails the call, its result is ignored
// and the failure is thrown.
typedef struct {
  const char *name;
  napi_value (*run)(call_t *call);
} binding_t;

// Adds a function to `exports` for each binding. The list ends with a null name.
void bindings_export(call_t *call, napi_value exports, const binding_t *bindings);
