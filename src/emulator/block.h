// Memory that another process can map. All of a process's blocks lie in one sparse anonymous file,
// so pages are committed on first touch, and nothing is left behind when the process dies.
#pragma once

#include "emulator/emulator.h"

// What another process needs in order to find a block. It is the start of every IPC handle.
typedef struct {
  int32_t pid;
  int32_t descriptor;
  // Tells the file from that of a later process with the same pid.
  uint64_t nonce;
  uint64_t offset;
  uint64_t bytes;
} block_address_t;

typedef struct {
  uint8_t *data;
  block_address_t address;
  bool is_ours;
  int refs;
} block_t;

// Zeroed, with one reference.
block_t *block_create(size_t bytes);
CUresult block_open(const block_address_t *address, block_t **block);
void block_release(block_t *block);
// Like memset to zero, but gives whole pages of a block back instead of touching them.
void block_clear(uint8_t *data, size_t bytes);
