// A stream is a thread with a queue of tasks, so its work really does finish later.
#pragma once

#include "emulator/emulator.h"

typedef struct task {
  link_t link;
  // Runs on the stream's thread, without the lock. The task is freed afterwards.
  void (*run)(struct task *task);
  // It records or awaits an event. Any other task is plain data, which a graph can copy.
  bool is_signal;
  size_t bytes;
} task_t;

typedef struct CUstream_st {
  handle_t handle;
  // Streams stay in this list until their work is done, even once destroyed.
  link_t running;
  link_t tasks;
  // While it is capturing: the list that takes its tasks instead.
  link_t *capture;
  os_cond_t has_work;
  uint64_t queued;
  uint64_t finished;
  int priority;
  bool has_thread;
  // Its thread, its handle and each waiter hold it.
  int refs;
  bool is_destroyed;
} stream_t;

// Broadcast whenever any task finishes.
extern os_cond_t task_finished;

// Checks the handle. Null names the current context's legacy stream.
CUresult stream_resolve(CUstream *stream);
// These two take a copy of a struct of `bytes` that begins with a task_t.
task_t *task_append(link_t *list, const task_t *task, size_t bytes);
CUresult stream_enqueue(stream_t *stream, const task_t *task, size_t bytes);

// These two wait for what is queued now, and let go of the lock meanwhile.
void stream_drain(stream_t *stream);
void streams_drain(const context_t *context);
// The same, while every other thread's calls wait too, as they do when the driver frees memory.
void streams_drain_exclusively(const context_t *context);
void await_exclusive_drains(void);
