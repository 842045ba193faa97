// Stable sorts of each row.

#include "lookback.cuh"
#include "order.cuh"
#include "prefix.cuh"

[[maybe_unused]] constexpr int RADIX_TILE = BLOCK * RADIX_ROUNDS;
// Each thread of a block looks after one digit.
[[maybe_unused]] constexpr int DIGITS = BLOCK;

// Sorts as many whole rows as fit a tile. Each is padded to `padded`, a power of two.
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
  sort_runs(keys, places, count, padded);
  for (int i = threadIdx.x; i < count; i += BLOCK) {
    if (i % padded >= length) continue;
    const Int row = (first_row + i / padded) * length;
    if (out) out[row + i % padded] = in[row + places[i]];
    if (positions) positions[row + i % padded] = places[i];
  }
}

// Counts the digits of every pass at once. Blocks along y share out each row, and `totals`, which
// start as zeros, lie as [row, pass, digit].
template <class Item, class Place>
__global__ void count_digits(Int length, Order order, Place *totals, const Item *in) {
  constexpr int PASSES = sizeof(Item), LOADS = 8;
  __shared__ unsigned counts[PASSES][DIGITS];
  for (int pass = 0; pass < PASSES; pass++) counts[pass][threadIdx.x] = 0;
  __syncthreads();
  in += blockIdx.x * length;
  const Int hop = Int(gridDim.y) * LOADS * BLOCK;
  for (Int first = blockIdx.y * LOADS * BLOCK + threadIdx.x; first < length; first += hop) {
    Item items[LOADS];
#pragma unroll
    for (int i = 0; i < LOADS; i++) items[i] = in[min(first + i * BLOCK, length - 1)];
#pragma unroll
    for (int i = 0; i < LOADS; i++) {
      if (first + i * BLOCK >= length) break;
      const auto key = order.key(items[i]);
#pragma unroll
      for (int pass = 0; pass < PASSES; pass++)
        atomicAdd(&counts[pass][(key >> 8 * pass) % DIGITS], 1U);
    }
  }
  __syncthreads();
  totals += Int(blockIdx.x) * PASSES * DIGITS + threadIdx.x;
  for (int pass = 0; pass < PASSES; pass++)
    atomicAdd(&totals[pass * DIGITS], Place(counts[pass][threadIdx.x]));
}

// What a tile tells later ones of a digit: at first its own count, and then that of the row so far.
template <class Place>
struct Tally {
  static constexpr Place OWN = Place(1) << (8 * sizeof(Place) - 2), SO_FAR = 2 * OWN;
  volatile Place word;

  // The count of the row's `tile` earlier tiles. Several tallies are read at once.
  __device__ Place count_before(unsigned tile) const {
    constexpr int AHEAD = 4;
    Place count = 0;
    for (const Tally *last = this; tile > 0; last -= AHEAD * DIGITS, tile -= AHEAD) {
      Place words[AHEAD];
#pragma unroll
      for (int i = 0; i < AHEAD; i++) words[i] = i < tile ? last[-(i + 1) * DIGITS].word : SO_FAR;
#pragma unroll
      for (int i = 0; i < AHEAD; i++) {
        while (!words[i]) words[i] = last[-(i + 1) * DIGITS].word;
        count += words[i] % OWN;
        if (words[i] >= SO_FAR) return count;
      }
    }
    return count;
  }
};

// Each warp has a run of the tile, which it takes in rounds.
__device__ inline int index_in_tile(int round) {
  return (threadIdx.x / 32 * RADIX_ROUNDS + round) * 32 + threadIdx.x % 32;
}

// One pass of the radix sort. A tile is put in order in shared memory first, so that neighbouring
// threads write neighbouring elements. Between passes, positions are `Place`s. The board starts as
// zeros, and has a row for the count of turns and then a row of tallies for each tile.
template <class Item, class Place, bool HasPositions>
__global__ void __launch_bounds__(BLOCK, HasPositions || sizeof(Item) > 4 ? 3 : 4)
    scatter_digits(Int length, unsigned tiles, int pass, Order order, const Place *totals,
                   Place *board, Item *out, void *positions, const Item *in,
                   const Place *earlier_positions) {
  constexpr int WARPS = BLOCK / 32;
  __shared__ union {
    unsigned lanes_with[WARPS][DIGITS];
    Item items[RADIX_TILE];
    Place places[HasPositions ? RADIX_TILE : 1];
  } staged;
  __shared__ unsigned short seen[WARPS][DIGITS];
  __shared__ Place shifts[DIGITS];
  for (int each = 0; each < WARPS; each++)
    staged.lanes_with[each][threadIdx.x] = seen[each][threadIdx.x] = 0;
  const unsigned turn = take_turn(board), row = turn / tiles, tile = turn % tiles;
  const Int row_start = row * length, start = row_start + Int(tile) * RADIX_TILE;
  const int count = int(min(row_start + length - start, Int(RADIX_TILE)));
  const int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
  const auto digit_of = [&](Item item) { return unsigned(order.key(item) >> 8 * pass) % DIGITS; };
  const auto each_of_tile = [&](auto visit) {
#pragma unroll
    for (int round = 0; round < RADIX_ROUNDS; round++) {
      if (index_in_tile(round) < count) visit(round, index_in_tile(round));
    }
  };
  Item items[RADIX_ROUNDS] = {};
  each_of_tile([&](int round, int i) { items[round] = in[start + i]; });
  const Place in_row = totals[(Int(row) * sizeof(Item) + pass) * DIGITS + threadIdx.x];

  // A warp ranks its elements among its own with the same digit. For digits that mostly differ,
  // atomics find the peers several times faster than __match_any_sync.
  unsigned ranks[RADIX_ROUNDS];
#pragma unroll
  for (int round = 0; round < RADIX_ROUNDS; round++) {
    const unsigned digit = digit_of(items[round]);
    unsigned &lanes = staged.lanes_with[warp][digit];
    if (index_in_tile(round) < count) atomicOr(&lanes, 1U << lane);
    __syncwarp();
    const unsigned peers = lanes, rank = seen[warp][digit] + __popc(peers & ((1U << lane) - 1));
    __syncwarp();
    if (peers >> lane == 1) seen[warp][digit] = rank + 1, lanes = 0;
    __syncwarp();
    ranks[round] = rank * DIGITS + digit;
  }
  __syncthreads();

  int total = 0;
  for (int each = 0; each < WARPS; each++) total += seen[each][threadIdx.x];
  auto &tally = reinterpret_cast<Tally<Place> *>(board)[(Int(turn) + 1) * DIGITS + threadIdx.x];
  tally.word = Tally<Place>::OWN + total;
  const int first_place = sum_before(total);
  const Place first_in_row = sum_before(in_row);
  for (int each = 0, place = first_place; each < WARPS; each++) {
    const int own = seen[each][threadIdx.x];
    seen[each][threadIdx.x] = place;
    place += own;
  }
  __syncthreads();
  each_of_tile([&](int round, int) {
    ranks[round] = ranks[round] / DIGITS + seen[warp][ranks[round] % DIGITS];
    staged.items[ranks[round]] = items[round];
  });
  Place places[RADIX_ROUNDS];
  if constexpr (HasPositions) {
    each_of_tile([&](int round, int i) {
      places[round] =
          earlier_positions ? earlier_positions[start + i] : Place(start - row_start + i);
    });
  }
  const Place before = tally.count_before(tile);
  tally.word = Tally<Place>::SO_FAR + before + total;
  shifts[threadIdx.x] = first_in_row + before - first_place;
  __syncthreads();

  Place targets[RADIX_ROUNDS];
  each_of_tile([&](int round, int i) {
    const Item item = staged.items[i];
    // Bounded, in case another stream has changed the input since it was counted.
    targets[round] = min(Place(shifts[digit_of(item)] + i), Place(length - 1));
    if (out) out[row_start + targets[round]] = item;
  });
  if constexpr (HasPositions) {
    __syncthreads();
    each_of_tile([&](int round, int) { staged.places[ranks[round]] = places[round]; });
    __syncthreads();
    const auto store_as = [&](auto *to) {
      each_of_tile([&](int round, int i) { to[row_start + targets[round]] = staged.places[i]; });
    };
    if (pass == sizeof(Item) - 1) {
      store_as(static_cast<Int *>(positions));
    } else {
      store_as(static_cast<Place *>(positions));
    }
  }
}
