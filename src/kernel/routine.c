#include "kernel/routine.h"

#include "stream/reaper.h"

static bool routine_is_idle(object_t *object) {
  return usage_is_over(&((routine_t *)object)->usage);
}

static void routine_destroy(object_t *object, bool context_alive) {
  routine_t *routine = (routine_t *)object;
  usage_free(&routine->usage);
  routine->destroy(routine, context_alive);
}

const object_class_t routine_class = {
    .name = "routine",
    .retire = reaper_submit,
    .is_idle = routine_is_idle,
    .destroy = routine_destroy,
};
