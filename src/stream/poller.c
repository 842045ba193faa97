#include "stream/poller.h"

#include "api/driver_lock.h"
#include "device/resource.h"
#include "napi/binding.h"
#include "napi/core_lock.h"
#include "stream/wait.h"

// The poller sleeps for this fraction of the youngest wait's age, which bounds how late a
// notification can be.
#define AGE_DIVISOR 16
// A shorter sleep than this overshoots by more than its own length, so the poller spins instead.
#define SHORTEST_SLEEP_US 10
#define LONGEST_SLEEP_US 8000

static link_t adopted = LIST_INIT(adopted);
static os_cond_t has_work = OS_COND_INIT;

static void adopt(wait_t *wait) {
  object_retain(wait);
  wait->handed_over_at = os_now_us();
  core_lock();
  list_append(&adopted, &wait->object.link);
  os_wake_one(&has_work);
  core_unlock();
}

static void check(wait_t *wait, uint64_t pass) {
  bool abandoned = wait->object.refs == 1;
  if (!abandoned) {
    if (!wait_poll(wait, pass)) return;
    core_lock();
    instance_notify(wait->listener, wait->id);
    core_unlock();
  }
  list_remove(&wait->object.link);
  object_release(wait);
}

static void rest(const link_t *watched) {
  if (list_is_empty(watched)) {
    os_wait(&has_work, &core_mutex);
    return;
  }
  int64_t age = os_now_us() - OBJECT_OF(watched->previous, wait_t)->handed_over_at;
  int64_t sleep = MIN(age / AGE_DIVISOR, LONGEST_SLEEP_US);
  if (sleep >= SHORTEST_SLEEP_US) os_wait_us(&has_work, &core_mutex, sleep);
}

void *poller_run(void *unused) {
  link_t watched = LIST_INIT(watched);
  thread_allow_during_captures();
  for (uint64_t pass = 1;; pass++) {
    core_lock();
    if (list_is_empty(&adopted)) rest(&watched);
    list_take_all(&watched, &adopted);
    core_unlock();

    driver_lock_shared_in_background();
    LIST_FOR_EACH (item, &watched) check(OBJECT_OF(item, wait_t), pass);
    driver_unlock();
  }
  return unused;
}

// waitInBackground(wait): the listener gets its id when it has ended.
static napi_value hand_over(call_t *call) {
  wait_t *wait = resource_get(call, call->args[0], &wait_class);
  resource_id_t id = arg_size(call, 0);
  if (call->failed || wait->listener) return NULL;

  wait->listener = object_retain(call->instance);
  wait->id = id;
  if (wait->job) {
    core_lock();
    wait->job->watcher = wait;
    core_unlock();
  }
  adopt(wait);
  return NULL;
}

const binding_t poller_bindings[] = {{"waitInBackground", hand_over}, {0}};
