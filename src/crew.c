#include "crew.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "call.h"
#include "list.h"
#include "os.h"

typedef struct {
  link_t link;
  void (*task)(void *data, int index);
  void *data;
  int count;
  int started;
  int finished;
} job_t;

static os_mutex_t mutex = OS_MUTEX_INIT;
static os_cond_t has_work = OS_COND_INIT;
static os_cond_t job_finished = OS_COND_INIT;
// Those with tasks that nobody has started.
static link_t jobs = LIST_INIT(jobs);
static int helper_count;

int crew_size(void) {
  static atomic_int size;
  if (size == 0) {
    long limit = MIN(os_usable_cpus(), CREW_LIMIT);
    const char *setting = getenv("CUDAJS_COPY_THREADS");
    long wanted = setting ? strtol(setting, NULL, 10) : 0;
    size = (int)(wanted > 0 ? MIN(wanted, limit) : limit);
  }
  return size;
}

// Needs the mutex, and lets go of it meanwhile.
static void run_next_task(job_t *job) {
  int index = job->started++;
  if (job->started == job->count) list_remove(&job->link);
  os_unlock(&mutex);
  job->task(job->data, index);
  os_lock(&mutex);
  if (++job->finished == job->count) os_wake_all(&job_finished);
}

static void *help(void *unused) {
  os_lock(&mutex);
  for (;;) {
    while (list_is_empty(&jobs)) os_wait(&has_work, &mutex);
    run_next_task(CONTAINER_OF(jobs.next, job_t, link));
  }
  return unused;
}

void crew_run(int count, void (*task)(void *data, int index), void *data) {
  if (count == 1) {
    task(data, 0);
    return;
  }
  job_t job = {.task = task, .data = data, .count = count};
  os_lock(&mutex);
  // A helper that fails to start only makes the job slower.
  while (helper_count < count - 1 && os_start_thread("cudajs-copy", help, NULL)) helper_count++;
  list_append(&jobs, &job.link);
  for (int i = 1; i < count; i++) os_wake_one(&has_work);

  while (job.started < count) run_next_task(&job);
  while (job.finished < count) os_wait(&job_finished, &mutex);
  os_unlock(&mutex);
}
