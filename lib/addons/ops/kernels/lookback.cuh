// Lets the blocks of one launch pass sums on to later blocks, through a board that starts as zeros.
#pragma once

#include "elements.cuh"

// Numbers the blocks in the order in which they start, so that none waits for one that has not.
template <class Count>
__device__ inline unsigned take_turn(Count *counter) {
  __shared__ unsigned turn;
  if (threadIdx.x == 0) turn = unsigned(atomicAdd(counter, Count(1)));
  __syncthreads();
  return turn;
}

// A value that one block posts and others wait for. Each word has 32 of its bits and a flag, so no
// fence is needed.
template <class T>
struct Notice {
  static constexpr int WORDS = sizeof(T) / 4;
  volatile unsigned long long words[WORDS];

  __device__ void post(T value) {
    unsigned halves[WORDS];
    memcpy(halves, &value, sizeof value);
    for (int i = 0; i < WORDS; i++) words[i] = 1ULL << 32 | halves[i];
  }

  __device__ T await() const {
    unsigned halves[WORDS];
    for (int i = 0; i < WORDS; i++) {
      unsigned long long word;
      do word = words[i];
      while (!word);
      halves[i] = unsigned(word);
    }
    T value;
    memcpy(&value, halves, sizeof value);
    return value;
  }
};
