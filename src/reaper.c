#include "reaper.h"

#include "context.h"
#include "process.h"

#define RETRY_US 1000

static link_t submitted = LIST_INIT(submitted);
static uint64_t last_turn;
// Every object up to this turn is destroyed.
static uint64_t finished_turn;
static os_cond_t has_work = OS_COND_INIT;
static os_cond_t made_progress = OS_COND_INIT;

void reaper_submit(object_t *object) {
  core_lock();
  object->reaper_turn = ++last_turn;
  list_append(&submitted, &object->link);
  os_wake_one(&has_work);
  core_unlock();
}

void reaper_drain(void) {
  core_lock();
  uint64_t turn = last_turn;
  while (finished_turn < turn) os_wait(&made_progress, &core_mutex);
  core_unlock();
}

static void destroy_if_idle(object_t *object) {
  gate_enter_from_background();
  if (!object->class->is_idle || object->class->is_idle(object)) {
    list_remove(&object->link);
    call_t quiet = {0};
    object->class->destroy(object, context_enter(&quiet, object->context));
    call_end(&quiet);
  }
  gate_leave();
}

void *reaper_run(void *unused) {
  link_t busy = LIST_INIT(busy);
  core_lock();
  for (;;) {
    if (list_is_empty(&submitted)) {
      if (list_is_empty(&busy)) {
        os_wait(&has_work, &core_mutex);
      } else {
        os_wait_us(&has_work, &core_mutex, RETRY_US);
      }
    }
    list_take_all(&busy, &submitted);
    uint64_t taken_turn = last_turn;
    core_unlock();

    LIST_FOR_EACH (item, &busy) destroy_if_idle(OBJECT_OF(item, object_t));

    core_lock();
    finished_turn =
        list_is_empty(&busy) ? taken_turn : OBJECT_OF(busy.next, object_t)->reaper_turn - 1;
    os_wake_all(&made_progress);
  }
  return unused;
}
