// Stable sorts of each row. Elements are compared by a key that is made from their bits.

#include "prefix.cuh"

constexpr int RADIX_TILE = BLOCK * RADIX_ROUNDS;
constexpr int DIGITS = BLOCK;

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

  template <class Item>
  __device__ int digit(Item item, int shift) const {
    return int((key(item) >> shift) % DIGITS);
  }
};

// A bitonic sort of as many whole rows as fit a tile. Each is padded to `padded`, a power of two.
template <class Item>
__global__ void sort_short(Int rows, int length, int padded, Order order, Item *out, Int *positions,
                           const Item *in) {
  using Word = typename Item::Word;
  __shared__ Word keys[SHORT_TILE];
  __shared__ unsigned short places[SHORT_TILE];
  const Int first_row = Int(blockIdx.x) * (SHORT_TILE / padded);
  const int count = int(min(Int(SHORT_TILE), (rows - first_row) * padded));
  for (int i = threadIdx.x; i < count; i += BLOCK) {
    const int place = places[i] = i % padded;
    keys[i] =
        place < length ? order.key(in[(first_row + i / padded) * length + place]) : Word(~0ULL);
  }
  for (int size = 2; size <= padded; size *= 2) {
    for (int step = size / 2; step > 0; step /= 2) {
      __syncthreads();
      for (int pair = threadIdx.x; pair < count / 2; pair += BLOCK) {
        const int a = 2 * pair - (pair & (step - 1)), b = a + step;
        const Word key = keys[a];
        const unsigned short place = places[a];
        const bool is_after = key != keys[b] ? key > keys[b] : place > places[b];
        if (is_after != (size == padded || !(a & size))) continue;
        keys[a] = keys[b], places[a] = places[b];
        keys[b] = key, places[b] = place;
      }
    }
  }
  __syncthreads();
  for (int i = threadIdx.x; i < count; i += BLOCK) {
    if (i % padded >= length) continue;
    const Int row = (first_row + i / padded) * length;
    if (out) out[row + i % padded] = in[row + places[i]];
    if (positions) positions[row + i % padded] = places[i];
  }
}

// One block's share of a pass of the radix sort.
struct Tile {
  Int row_start, start, slot;
  int count;

  __device__ Tile(Int length, Int tiles) {
    const Int row = blockIdx.x / tiles, tile = blockIdx.x % tiles;
    row_start = row * length;
    start = row_start + tile * RADIX_TILE;
    count = int(min(length - tile * RADIX_TILE, Int(RADIX_TILE)));
    // Counts lie as [row, digit, tile], and each thread looks after one digit.
    slot = (row * DIGITS + threadIdx.x) * tiles + tile;
  }
};

// Each warp has a run of the tile, which it takes in rounds.
__device__ inline int index_in_tile(int round) {
  return (threadIdx.x / 32 * RADIX_ROUNDS + round) * 32 + threadIdx.x % 32;
}

template <class Visit>
__device__ inline void each_of_tile(const Tile &tile, Visit visit) {
#pragma unroll
  for (int round = 0; round < RADIX_ROUNDS; round++) {
    if (index_in_tile(round) < tile.count) visit(round, index_in_tile(round));
  }
}

template <class Item>
__global__ void count_digits(Int length, Int tiles, int shift, Order order, unsigned *counts,
                             const Item *in) {
  __shared__ unsigned own[DIGITS];
  const Tile tile(length, tiles);
  own[threadIdx.x] = 0;
  __syncthreads();
  Item items[RADIX_ROUNDS];
  each_of_tile(tile, [&](int round, int i) { items[round] = in[tile.start + i]; });
  each_of_tile(tile,
               [&](int round, int) { atomicAdd(&own[order.digit(items[round], shift)], 1U); });
  __syncthreads();
  counts[tile.slot] = own[threadIdx.x];
}

// `ends` has the running sums of the counts. The tile is put in order in shared memory first, so
// that neighbouring threads write neighbouring elements. Between passes, positions are `Place`s.
template <class Item, class Place>
__global__ void __launch_bounds__(BLOCK, 3)
    scatter_digits(Int length, Int tiles, int shift, Order order, const unsigned long long *ends,
                   Item *out, void *positions, const Item *in, const void *earlier_positions) {
  constexpr int WARPS = BLOCK / 32;
  __shared__ union {
    unsigned lanes_with[WARPS][DIGITS];
    Item items[RADIX_TILE];
    Place places[RADIX_TILE];
  } staged;
  __shared__ unsigned short seen[WARPS][DIGITS];
  __shared__ unsigned char digits[RADIX_TILE];
  __shared__ Place shifts[DIGITS];
  const Tile tile(length, tiles);
  const int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
  const Place end = Place(ends[tile.slot]);
  Item items[RADIX_ROUNDS] = {};
  each_of_tile(tile, [&](int round, int i) { items[round] = in[tile.start + i]; });
  for (int each = 0; each < WARPS; each++)
    staged.lanes_with[each][threadIdx.x] = seen[each][threadIdx.x] = 0;
  __syncthreads();

  // A warp ranks its elements among its own with the same digit. For digits that mostly differ,
  // atomics find the peers several times faster than __match_any_sync.
  int ranks[RADIX_ROUNDS];
#pragma unroll
  for (int round = 0; round < RADIX_ROUNDS; round++) {
    const int digit = order.digit(items[round], shift);
    unsigned &lanes = staged.lanes_with[warp][digit];
    if (index_in_tile(round) < tile.count) atomicOr(&lanes, 1U << lane);
    __syncwarp();
    const unsigned peers = lanes;
    ranks[round] = seen[warp][digit] + __popc(peers & ((1U << lane) - 1));
    __syncwarp();
    if (peers >> lane == 1) seen[warp][digit] = ranks[round] + 1, lanes = 0;
    __syncwarp();
  }
  __syncthreads();

  int total = 0;
  for (int each = 0; each < WARPS; each++) total += seen[each][threadIdx.x];
  int place = sum_before(total);
  shifts[threadIdx.x] = end - total - place;
  for (int each = 0; each < WARPS; each++) {
    const int count = seen[each][threadIdx.x];
    seen[each][threadIdx.x] = place;
    place += count;
  }
  __syncthreads();
  each_of_tile(tile, [&](int round, int) {
    const int digit = order.digit(items[round], shift);
    ranks[round] += seen[warp][digit];
    staged.items[ranks[round]] = items[round];
    digits[ranks[round]] = digit;
  });
  Place places[RADIX_ROUNDS];
  each_of_tile(tile, [&](int round, int i) {
    places[round] = earlier_positions
                        ? static_cast<const Place *>(earlier_positions)[tile.start + i]
                        : Place(tile.start - tile.row_start + i);
  });
  __syncthreads();

  // Bounded, in case another stream has changed the input since it was counted.
  const auto target = [&](int i) {
    return tile.row_start + Int(min(Place(shifts[digits[i]] + i), Place(length - 1)));
  };
  if (out) each_of_tile(tile, [&](int, int i) { out[target(i)] = staged.items[i]; });
  if (!positions) return;
  __syncthreads();
  each_of_tile(tile, [&](int round, int) { staged.places[ranks[round]] = places[round]; });
  __syncthreads();
  if (shift + 8 == 8 * sizeof(Item)) {
    each_of_tile(tile,
                 [&](int, int i) { static_cast<Int *>(positions)[target(i)] = staged.places[i]; });
  } else {
    each_of_tile(
        tile, [&](int, int i) { static_cast<Place *>(positions)[target(i)] = staged.places[i]; });
  }
}
