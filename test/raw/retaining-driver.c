// Stands in for the driver's functions that use their arguments after they have returned.

#include <stdint.h>
#include <stdio.h>

static void **kept_values;

// The first value is a log, and the second its size.
int cuLinkCreate_v2(unsigned count, int *options, void **values, uintptr_t *state) {
  kept_values = values;
  *state = 1;
  return 0;
}

int cuLinkComplete(uintptr_t state, void **cubin, uintptr_t *size) {
  uintptr_t *log_size = (uintptr_t *)&kept_values[1];
  *log_size = snprintf(kept_values[0], *log_size, "the whole log");
  return 0;
}

int cuLinkDestroy(uintptr_t state) {
  return 0;
}

int cuLibraryLoadData(uintptr_t *library, const void *code, int *options, void **values,
                      unsigned count, int *own_options, void **own_values, unsigned own_count) {
  kept_values = values;
  *library = 1;
  return 0;
}

// A library's code is compiled when it is first used.
int cuLibraryGetModule(uintptr_t *module, uintptr_t library) {
  return cuLinkComplete(0, NULL, NULL);
}

int cuLibraryUnload(uintptr_t library) {
  return 0;
}
