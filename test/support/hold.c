// A host function that keeps its stream busy until the test lets go.

#include <stdatomic.h>
#include <stdint.h>
#include <unistd.h>

// A test that wrongly waits for the stream then fails, rather than hangs.
#define PATIENCE_MS 20000
// What the test does after letting go still meets a busy stream, as a rule.
#define LINGER_US 50000

static atomic_uintptr_t releases;

static void hold(void *releases_before) {
  for (int ms = 0; ms < PATIENCE_MS && releases == (uintptr_t)releases_before; ms++) usleep(1000);
  usleep(LINGER_US);
}

uintptr_t hold_function(void) {
  return (uintptr_t)hold;
}

uintptr_t hold_argument(void) {
  return releases;
}

void let_go(void) {
  releases++;
}
