// A thunk calls a function of one prototype, with arguments that JavaScript has laid out in slots.
// They are generated, one file for each library.
#pragma once

#include "core_abi.h"

// Room for any struct that is passed by value. Slot 0 takes the result.
typedef struct {
  _Alignas(16) unsigned char bytes[THUNK_SLOT_BYTES];
} thunk_slot_t;

// The array's size is negative if the type does not fit.
#define SLOT(index, ...)     \
  (*(__typeof__(__VA_ARGS__) \
         *)&slots[(index) +  \
                  0 * sizeof(char[sizeof(__VA_ARGS__) <= sizeof(thunk_slot_t) ? 1 : -1])])

typedef void (*thunk_t)(void *function, thunk_slot_t *slots);

typedef struct {
  const char *symbol;
  thunk_t thunk;
} thunk_entry_t;

extern const thunk_entry_t cublas_thunks[];
extern const thunk_entry_t cublasLt_thunks[];
extern const thunk_entry_t cudnn_thunks[];
extern const thunk_entry_t cufft_thunks[];
extern const thunk_entry_t cusolverDn_thunks[];
extern const thunk_entry_t driver_thunks[];
extern const thunk_entry_t nvrtc_thunks[];
extern const thunk_entry_t runtime_thunks[];
