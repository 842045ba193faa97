// Compares elements by a key that is made from their bits, and sorts keys in shared memory.
#pragma once

#include "elements.cuh"

struct Order {
  // The sign bit, or zero for an unsigned type.
  unsigned long long sign;
  // A float's infinity, or zero for an integer type.
  unsigned long long infinity;
  // All ones, to sort downwards.
  unsigned long long flip;

  // Both zeros are equal, and every NaN is the greatest.
  template <class Item>
  __device__ typename Item::Word key(Item item) const {
    using Word = typename Item::Word;
    const Word bits = item.word, size = bits & ~Word(sign);
    if (!infinity) return bits ^ Word(sign) ^ Word(flip);
    if (size > Word(infinity)) return ~Word(flip);
    return Word(size && bits != size ? ~bits : bits | Word(sign)) ^ Word(flip);
  }
};

// A bitonic sort of each run of `padded` keys, a power of two. Equal keys go by their places.
template <class Word, class Place>
__device__ inline void sort_runs(Word *keys, Place *places, int count, int padded) {
  for (int size = 2; size <= padded; size *= 2) {
    for (int step = size / 2; step > 0; step /= 2) {
      __syncthreads();
      for (int pair = threadIdx.x; pair < count / 2; pair += BLOCK) {
        const int a = 2 * pair - (pair & (step - 1)), b = a + step;
        const Word key = keys[a];
        const Place place = places[a];
        const bool is_after = key != keys[b] ? key > keys[b] : place > places[b];
        if (is_after != (size == padded || !(a & size))) continue;
        keys[a] = keys[b], places[a] = places[b];
        keys[b] = key, places[b] = place;
      }
    }
  }
  __syncthreads();
}
