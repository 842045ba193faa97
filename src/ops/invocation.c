#include "ops/invocation.h"

#include <string.h>

#include "api/thunk.h"
#include "ops_abi.h"

enum { MAX_ARGUMENTS = 20 };

typedef struct {
  const thunk_entry_t *entry;
  void *address;
} function_t;

#define PARAMETER(type, index) (*(type *)parameters[index])

// Gives the function's status. An argument of fewer than 64 bits is the low end of its word.
static int invoke(function_t function, uint64_t handle, const uint64_t *arguments, size_t count) {
  thunk_slot_t slots[2 + MAX_ARGUMENTS];
  memcpy(slots[1].bytes, &handle, sizeof handle);
  for (size_t i = 0; i < count; i++) memcpy(slots[2 + i].bytes, &arguments[i], sizeof *arguments);
  function.entry->thunk(function.address, slots);
  return SLOT(0, int);
}

bool invocation_enqueue(call_t *call, CUstream stream, void **parameters) {
  const function_t function = PARAMETER(function_t, INVOCATION_FUNCTION);
  const function_t set_workspace = PARAMETER(function_t, INVOCATION_SET_WORKSPACE);
  const uint64_t handle = PARAMETER(uint64_t, INVOCATION_HANDLE);
  const size_t count = PARAMETER(size_t, INVOCATION_ARGUMENT_COUNT);
  if (count > MAX_ARGUMENTS) return fail(call, FAILURE_RANGE, "A routine has too many arguments");

  const uint64_t queue = (uintptr_t)stream;
  int status = invoke(PARAMETER(function_t, INVOCATION_SET_STREAM), handle, &queue, 1);
  if (!status && set_workspace.entry) {
    status = invoke(set_workspace, handle, parameters[INVOCATION_WORKSPACE], 1);
  }

  const uint64_t *firsts = parameters[INVOCATION_ARGUMENTS];
  const uint64_t *steps = parameters[INVOCATION_STEPS];
  int host_int = 0;
  for (uint64_t repeat = 0; !status && repeat < PARAMETER(uint64_t, INVOCATION_REPEATS); repeat++) {
    uint64_t arguments[MAX_ARGUMENTS];
    for (size_t i = 0; i < count; i++) {
      const bool is_on_host = i == PARAMETER(size_t, INVOCATION_HOST_INT);
      arguments[i] = is_on_host ? (uintptr_t)&host_int : firsts[i] + repeat * steps[i];
    }
    status = invoke(function, handle, arguments, count);
  }
  // JavaScript knows the statuses' names, and rewords the error.
  return status == 0 || fail_status(call, function.entry->symbol, (CUresult)status);
}
