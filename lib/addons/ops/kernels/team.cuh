// A block's threads work in teams of a power of two, each team on one result.
#pragma once

#include "elements.cuh"

struct Team {
  int size;
  // Between one member's thread and the next's.
  int spacing;
  int member;
  Int result;

  // Across, neighbouring threads have neighbouring results, which suits results that lie side by
  // side in the input.
  __device__ Team(int size, bool is_across) : size(size), spacing(is_across ? BLOCK / size : 1) {
    member = threadIdx.x / spacing % size;
    result =
        Int(blockIdx.x) * (BLOCK / size) + (is_across ? threadIdx.x % spacing : threadIdx.x / size);
  }

  // Every thread of the block has to call it, and gets its team's total.
  template <class State, class Merge>
  __device__ State total(State own, Merge merge) const {
    __shared__ State states[BLOCK];
    if (size == 1) return own;
    __syncthreads();
    states[threadIdx.x] = own;
    for (int half = size / 2; half > 0; half /= 2) {
      __syncthreads();
      if (member < half)
        states[threadIdx.x] = own = merge(own, states[threadIdx.x + half * spacing]);
    }
    __syncthreads();
    return states[threadIdx.x - member * spacing];
  }
};
