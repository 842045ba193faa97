// Keeps the elements that a mask marks, in order. A warp takes a run of 32 × COMPACT_ROUNDS.

#include "elements.cuh"

// Gives a bit for each round in which this thread's element is marked.
__device__ inline unsigned marks_of(const unsigned char *mask, Int step, Int first, Int length) {
  unsigned char bytes[COMPACT_ROUNDS];
#pragma unroll
  for (int round = 0; round < COMPACT_ROUNDS; round++)
    bytes[round] = first + 32 * round < length ? mask[(first + 32 * round) * step] : 0;
  unsigned marks = 0;
#pragma unroll
  for (int round = 0; round < COMPACT_ROUNDS; round++)
    marks |= unsigned(bytes[round] != 0) << round;
  return marks;
}

template <class Count>
__global__ void count_marks(Int length, Count *counts, const unsigned char *mask, Int mask_step) {
  const Int run = thread_index() / 32, start = run * 32 * COMPACT_ROUNDS;
  if (start >= length) return;
  int count = __popc(marks_of(mask, mask_step, start + threadIdx.x % 32, length));
  for (int lanes = 1; lanes < 32; lanes *= 2) count += __shfl_xor_sync(~0U, count, lanes);
  if (threadIdx.x % 32 == 0) counts[run] = count;
}

// `ends` has the running sums of the counts. A Source is a pointer, or a Counter.
template <class Item, class Source = const Item *>
__global__ void compact(Int length, Int total, Item *out, Source in, Int step, const Int *ends,
                        const unsigned char *mask, Int mask_step) {
  const int lane = threadIdx.x % 32;
  const Int run = thread_index() / 32, first = run * 32 * COMPACT_ROUNDS + lane;
  if (first - lane >= length) return;
  const unsigned marks = marks_of(mask, mask_step, first, length);
  Int place = run > 0 ? ends[run - 1] : 0;
  Item items[COMPACT_ROUNDS];
#pragma unroll
  for (int round = 0; round < COMPACT_ROUNDS; round++) {
    if (marks >> round & 1) items[round] = load_pack<1>(in + (first + 32 * round) * step).items[0];
  }
#pragma unroll
  for (int round = 0; round < COMPACT_ROUNDS; round++) {
    const unsigned lanes = __ballot_sync(~0U, marks >> round & 1);
    const Int own = place + __popc(lanes & ((1U << lane) - 1));
    // Bounded, in case another stream has changed the mask since it was counted.
    if (marks >> round & 1 && own < total) out[own] = items[round];
    place += __popc(lanes);
  }
}
