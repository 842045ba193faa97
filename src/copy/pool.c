#include "copy/pool.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "os/os.h"
#include "util/list.h"

// Waking a thread takes tens of microseconds, which is as long as a short copy. So a thread polls
// for work for this long before it sleeps.
#define SPIN_US 100

typedef struct {
  link_t link;
  void (*task)(void *data, int index);
  void *data;
  int count;
  int started;
  atomic_int finished;
} task_group_t;

static os_mutex_t mutex = OS_MUTEX_INIT;
static os_cond_t has_work = OS_COND_INIT;
static os_cond_t group_finished = OS_COND_INIT;
// The groups that have tasks which no thread has started.
static link_t groups = LIST_INIT(groups);
static atomic_int unstarted_tasks;
static int thread_count;
static int sleeper_count;

int copy_pool_size(void) {
  static atomic_int size;
  if (size == 0) {
    long limit = MIN(os_usable_cpus(), COPY_POOL_LIMIT);
    const char *setting = os_get_variable("CUDAJS_COPY_THREADS");
    long wanted = setting ? strtol(setting, NULL, 10) : 0;
    size = (int)(wanted > 0 ? MIN(wanted, limit) : limit);
  }
  return size;
}

// Needs the mutex, and lets go of it.
static void run_next_task(task_group_t *group) {
  int index = group->started++;
  int count = group->count;
  unstarted_tasks--;
  if (group->started == count) list_remove(&group->link);
  os_unlock(&mutex);
  group->task(group->data, index);

  // The group may be gone as soon as its last task is counted.
  if (++group->finished < count) return;
  os_lock(&mutex);
  os_wake_all(&group_finished);
  os_unlock(&mutex);
}

// Returns with the mutex held, and a group waiting.
static void await_group(void) {
  for (int64_t deadline = os_now_us() + SPIN_US; os_now_us() < deadline;) {
    if (unstarted_tasks == 0 || !os_try_lock(&mutex)) continue;
    if (unstarted_tasks > 0) return;
    os_unlock(&mutex);
  }
  os_lock(&mutex);
  sleeper_count++;
  while (unstarted_tasks == 0) os_wait(&has_work, &mutex);
  sleeper_count--;
  // Waking is slow for the waker too, so the caller wakes one thread, and each of those two more.
  for (int i = 1; i < MIN(unstarted_tasks, 3); i++) os_wake_one(&has_work);
}

static void *run_copy_thread(void *unused) {
  for (;;) {
    await_group();
    run_next_task(CONTAINER_OF(groups.next, task_group_t, link));
  }
  return unused;
}

void copy_pool_run(int count, void (*task)(void *data, int index), void *data) {
  if (count == 1) {
    task(data, 0);
    return;
  }
  task_group_t group = {.task = task, .data = data, .count = count};
  os_lock(&mutex);
  // A helper that fails to start only makes the group slower.
  while (thread_count < count - 1 && os_start_thread("cudajs-copy", run_copy_thread, NULL))
    thread_count++;
  list_append(&groups, &group.link);
  unstarted_tasks += count;
  if (thread_count - sleeper_count < unstarted_tasks - 1) os_wake_one(&has_work);

  while (group.started < count) {
    run_next_task(&group);
    os_lock(&mutex);
  }
  os_unlock(&mutex);
  for (int64_t deadline = os_now_us() + SPIN_US; os_now_us() < deadline;) {
    if (group.finished == count) return;
  }
  os_lock(&mutex);
  while (group.finished < count) os_wait(&group_finished, &mutex);
  os_unlock(&mutex);
}
