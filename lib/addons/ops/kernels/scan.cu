// Running sums along the middle axis of [outer, length, inner].

#include "lookback.cuh"
#include "prefix.cuh"
#include "team.cuh"

// A thread takes a whole line. It sums in runs, so that a long line keeps its digits.
template <class T, class Out, class In>
__global__ void scan_serial(Int lines, Int length, Int inner, Out *out, const In *in) {
  constexpr int RUN = 256;
  if (thread_index() >= lines) return;
  Int at = thread_index() / inner * length * inner + thread_index() % inner;
  T before = 0;
  for (Int left = length; left > 0; left -= RUN) {
    T sum = 0;
    const int count = int(min(left, Int(RUN)));
#pragma unroll 4
    for (int i = 0; i < count; i++, at += inner) store(out[at], before + (sum += T(widen(in[at]))));
    before += sum;
  }
}

// The sum of a row's earlier tiles. Every tile posts its own sum, and the last of each group of
// BLOCK posts the group's too. They are always added in one order, so results repeat exactly.
template <class T>
__device__ inline T sum_of_earlier(Notice<T> *of_tiles, unsigned tile, unsigned tiles, T own) {
  const Team block(BLOCK, false);
  Notice<T> *of_groups = of_tiles + tiles;
  const unsigned group = tile / BLOCK, place = tile % BLOCK;
  const bool has_sum = threadIdx.x == BLOCK - 1;
  if (has_sum) of_tiles[tile].post(own);
  T part = threadIdx.x < place ? of_tiles[group * BLOCK + threadIdx.x].await() : 0;
  if (place == BLOCK - 1) {
    const T in_group = block.sum(has_sum ? own : part);
    if (has_sum) of_groups[group].post(in_group);
  }
  for (unsigned i = threadIdx.x; i < group; i += BLOCK) part += of_groups[i].await();
  return block.sum(part);
}

// A block takes one tile of a row, in a single pass. With one tile for each row, there is no board.
template <class T, class Out, class In>
__global__ void scan_tiles(Int length, unsigned tiles, Out *out, const In *in,
                           unsigned long long *board) {
  __shared__ T items[BLOCK * SCAN_RUN];
  const unsigned turn = board ? take_turn(board) : blockIdx.x, row = turn / tiles;
  const Int tile = turn % tiles, start = row * length + tile * BLOCK * SCAN_RUN;
  const int count = int(min(length - tile * BLOCK * SCAN_RUN, Int(BLOCK * SCAN_RUN)));
#pragma unroll
  for (int k = 0; k < SCAN_RUN; k++) {
    const int i = k * BLOCK + threadIdx.x;
    items[i] = i < count ? T(widen(in[start + i])) : 0;
  }
  __syncthreads();

  T *run = &items[threadIdx.x * SCAN_RUN];
  T sum = 0;
  for (int i = 0; i < SCAN_RUN; i++) sum += run[i];
  T before = sum_before(sum), earlier = 0;
  if (board) {
    auto *notices = reinterpret_cast<Notice<T> *>(board + 1) + Int(row) * (tiles + tiles / BLOCK);
    earlier = sum_of_earlier(notices, unsigned(tile), tiles, before + sum);
  }
  for (int i = 0; i < SCAN_RUN; i++) run[i] = earlier + (before += run[i]);
  __syncthreads();
#pragma unroll
  for (int k = 0; k < SCAN_RUN; k++) {
    const int i = k * BLOCK + threadIdx.x;
    if (i < count) store(out[start + i], items[i]);
  }
}
