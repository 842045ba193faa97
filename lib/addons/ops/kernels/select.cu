// Finds the first `k` elements of each row in some order, without sorting the others.

#include "order.cuh"

// The elements that a block looks at between two barriers, and how many such rounds it loads at
// once.
constexpr int ROUND = SHORT_TILE / 2, PER_THREAD = ROUND / BLOCK, LOADED_ROUNDS = 4;

// A block takes one share of a row, and the last share takes the rest. It keeps the elements that
// beat its k-th best so far, and sorts them when they pile up. With several shares, a second launch
// chooses among their results, whose positions it gets as `earlier_positions`.
template <class Item>
__global__ void select_first(Int length, unsigned shares, int k, Order order, Item *out,
                             Int *positions, const Item *in, const Int *earlier_positions) {
  using Word = typename Item::Word;
  __shared__ Word keys[SHORT_TILE];
  __shared__ unsigned places[SHORT_TILE];
  __shared__ int kept;
  const unsigned share = blockIdx.x % shares;
  const Int first = share * (length / shares), start = blockIdx.x / shares * length + first;
  const unsigned count = unsigned(share == shares - 1 ? length - first : length / shares);
  const int most_kept = max(2 * k, BLOCK);
  bool has_bar = false;
  Word bar = 0;

  const auto keep_best = [&] {
    const int unsorted = kept, padded = 1 << (32 - __clz(max(unsorted - 1, 1)));
    for (int i = unsorted + threadIdx.x; i < padded; i += BLOCK)
      keys[i] = Word(~0ULL), places[i] = ~0U;
    sort_runs(keys, places, padded, padded);
    has_bar = true, bar = keys[k - 1];
    if (threadIdx.x == 0) kept = k;
    __syncthreads();
  };

  if (threadIdx.x == 0) kept = 0;
  __syncthreads();
  for (unsigned base = 0; base < count; base += LOADED_ROUNDS * ROUND) {
    Item items[LOADED_ROUNDS * PER_THREAD];
#pragma unroll
    for (int i = 0; i < LOADED_ROUNDS * PER_THREAD; i++)
      items[i] = in[start + min(base + i * BLOCK + threadIdx.x, count - 1)];
#pragma unroll
    for (int round = 0; round < LOADED_ROUNDS; round++) {
      bool is_full = false;
#pragma unroll
      for (int i = round * PER_THREAD; i < (round + 1) * PER_THREAD; i++) {
        const unsigned place = base + i * BLOCK + threadIdx.x;
        const Word key = order.key(items[i]);
        // An equal key loses, since it comes later.
        if (place >= count || (has_bar && key >= bar)) continue;
        const int slot = atomicAdd(&kept, 1);
        keys[slot] = key, places[slot] = place;
        is_full |= slot >= most_kept;
      }
      if (__syncthreads_or(is_full)) keep_best();
    }
  }
  keep_best();

  for (int i = threadIdx.x; i < k; i += BLOCK) {
    const Int at = Int(blockIdx.x) * k + i, source = start + places[i];
    out[at] = in[source];
    positions[at] = earlier_positions ? earlier_positions[source] : first + places[i];
  }
}
