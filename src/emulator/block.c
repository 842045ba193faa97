#include "emulator/block.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

// No page is larger. Each block follows one such header, whose first word says that it is in use.
#define HEADER_BYTES (64 * KIB)
#define CLEAR_BY_PAGES_FROM (4 * MIB)

static int file = -1;
static uint64_t nonce;
// Offsets are never reused, so a stale handle cannot name a newer block.
static uint64_t file_end;

static bool open_file(void) {
  if (file >= 0) return true;
  if (getrandom(&nonce, sizeof nonce, 0) != sizeof nonce) return false;
  nonce |= 1;
  file = memfd_create("cudajs-emulator", MFD_CLOEXEC);
  return file >= 0;
}

static block_t *map_block(int descriptor, block_address_t address) {
  block_t *block = calloc(1, sizeof *block);
  if (!block) return NULL;
  block->data = mmap(NULL, address.bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor,
                     (off_t)address.offset);
  if (block->data == MAP_FAILED) {
    free(block);
    return NULL;
  }
  block->address = address;
  block->refs = 1;
  return block;
}

block_t *block_create(size_t bytes) {
  if (!open_file()) return NULL;
  bytes = (bytes + HEADER_BYTES - 1) / HEADER_BYTES * HEADER_BYTES;
  block_address_t address = {getpid(), file, nonce, file_end + HEADER_BYTES, bytes};
  if (ftruncate(file, (off_t)(address.offset + bytes)) != 0 ||
      pwrite(file, &nonce, sizeof nonce, (off_t)file_end) != sizeof nonce) {
    return NULL;
  }
  file_end = address.offset + bytes;
  block_t *block = map_block(file, address);
  if (block) block->is_ours = true;
  return block;
}

static bool is_in_use(int descriptor, const block_address_t *address) {
  struct stat status;
  uint64_t found = 0;
  return fstat(descriptor, &status) == 0 && address->offset >= HEADER_BYTES &&
         address->offset <= (uint64_t)status.st_size &&
         address->bytes <= (uint64_t)status.st_size - address->offset &&
         pread(descriptor, &found, sizeof found, (off_t)(address->offset - HEADER_BYTES)) > 0 &&
         found == address->nonce;
}

// A handle comes from outside, so it must not lead us to open any other kind of file.
static bool is_emulator_file(const char *path) {
  static const char expected[] = "/memfd:cudajs-emulator";
  char target[sizeof expected] = "";
  return readlink(path, target, sizeof target - 1) > 0 && strcmp(target, expected) == 0;
}

CUresult block_open(const block_address_t *address, block_t **block) {
  if (address->pid <= 0 || !(address->nonce & 1)) return CUDA_ERROR_INVALID_VALUE;
  if (address->nonce == nonce) return CUDA_ERROR_INVALID_CONTEXT;

  char path[64];
  (void)snprintf(path, sizeof path, "/proc/%d/fd/%d", address->pid, address->descriptor);
  int descriptor = is_emulator_file(path) ? open(path, O_RDWR | O_CLOEXEC) : -1;
  if (descriptor < 0) return CUDA_ERROR_INVALID_HANDLE;
  *block = is_in_use(descriptor, address) ? map_block(descriptor, *address) : NULL;
  close(descriptor);
  return *block ? CUDA_SUCCESS : CUDA_ERROR_INVALID_HANDLE;
}

void block_release(block_t *block) {
  if (!block || --block->refs > 0) return;
  munmap(block->data, block->address.bytes);
  if (block->is_ours) {
    fallocate(file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
              (off_t)(block->address.offset - HEADER_BYTES),
              (off_t)(block->address.bytes + HEADER_BYTES));
  }
  free(block);
}

void block_clear(uint8_t *data, size_t bytes) {
  size_t head = -(uintptr_t)data & (HEADER_BYTES - 1);
  size_t middle = bytes < CLEAR_BY_PAGES_FROM ? 0 : (bytes - head) & ~(HEADER_BYTES - 1);
  if (middle && madvise(data + head, middle, MADV_REMOVE) == 0) {
    memset(data, 0, head);
    memset(data + head + middle, 0, bytes - head - middle);
  } else {
    memset(data, 0, bytes);
  }
}
