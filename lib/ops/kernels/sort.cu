// Stable sorts of each row. Elements are compared by a key that is made from their bits.

#include "prefix.cuh"

constexpr int SHORT_TILE = 2048;
constexpr int ROUNDS = 16;
constexpr int RADIX_TILE = BLOCK * ROUNDS;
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

template <class Item>
__global__ void count_digits(Int length, Int tiles, int shift, Order order, unsigned *counts,
                             const Item *in) {
  __shared__ unsigned own[DIGITS];
  const Tile tile(length, tiles);
  own[threadIdx.x] = 0;
  __syncthreads();
  for (int i = threadIdx.x; i < tile.count; i += BLOCK) {
    atomicAdd(&own[(order.key(in[tile.start + i]) >> shift) % DIGITS], 1U);
  }
  __syncthreads();
  counts[tile.slot] = own[threadIdx.x];
}

// `ends` has the running sums of the counts. The tile is put in order first, so that neighbouring
// threads write neighbouring elements.
template <class Item>
__global__ void scatter_digits(Int length, Int tiles, int shift, Order order,
                               const unsigned long long *ends, Item *out, Int *positions,
                               const Item *in, const Int *earlier_positions) {
  constexpr int WARPS = BLOCK / 32;
  __shared__ unsigned short seen[WARPS][DIGITS + 1], sources[RADIX_TILE];
  __shared__ Int shifts[DIGITS];
  const Tile tile(length, tiles);
  const int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
  for (int each = 0; each < WARPS; each++) seen[each][threadIdx.x] = 0;
  __syncthreads();

  // A warp ranks a run of elements among its own with the same digit. Padding has a digit apart.
  int digits[ROUNDS], ranks[ROUNDS];
#pragma unroll
  for (int round = 0; round < ROUNDS; round++) {
    const int i = (warp * ROUNDS + round) * 32 + lane;
    digits[round] =
        i < tile.count ? int((order.key(in[tile.start + i]) >> shift) % DIGITS) : DIGITS;
  }
#pragma unroll
  for (int round = 0; round < ROUNDS; round++) {
    const unsigned peers = __match_any_sync(~0U, digits[round]);
    ranks[round] = seen[warp][digits[round]] + __popc(peers & ((1U << lane) - 1));
    __syncwarp();
    if (peers >> lane == 1) seen[warp][digits[round]] = ranks[round] + 1;
    __syncwarp();
  }
  __syncthreads();

  int total = 0;
  for (int each = 0; each < WARPS; each++) total += seen[each][threadIdx.x];
  int place = sum_before(total);
  shifts[threadIdx.x] = tile.row_start + Int(ends[tile.slot]) - total - place;
  for (int each = 0; each < WARPS; each++) {
    const int count = seen[each][threadIdx.x];
    seen[each][threadIdx.x] = place;
    place += count;
  }
  __syncthreads();
#pragma unroll
  for (int round = 0; round < ROUNDS; round++) {
    const int i = (warp * ROUNDS + round) * 32 + lane;
    if (i < tile.count) sources[seen[warp][digits[round]] + ranks[round]] = i;
  }
  __syncthreads();

  for (int i = threadIdx.x; i < tile.count; i += BLOCK) {
    const Int from = tile.start + sources[i];
    const Item item = in[from];
    // Bounded, in case another stream has changed the input since it was counted.
    const Int wanted = shifts[(order.key(item) >> shift) % DIGITS] + i;
    const Int to = min(max(wanted, tile.row_start), tile.row_start + length - 1);
    out[to] = item;
    if (positions)
      positions[to] = earlier_positions ? earlier_positions[from] : from - tile.row_start;
  }
}
