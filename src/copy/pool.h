// The copy pool: threads that help with large host copies. They start on first need and sleep in
// between.
#pragma once

#define COPY_POOL_LIMIT 14

// How many threads, the caller's included, one job should use.
int copy_pool_size(void);
// Runs `task` once for each index below `count`, on the caller's thread and on any helpers that
// are free, and returns when all are done.
void copy_pool_run(int count, void (*task)(void *data, int index), void *data);
