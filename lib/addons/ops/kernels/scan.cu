// Running sums or products along the middle axis of [outer, length, inner].

#include "lookback.cuh"
#include "prefix.cuh"
#include "team.cuh"

// A thread takes a whole line. It sums in runs, so that a long line keeps its digits.
template <class Fold, class Out, class In>
__global__ void scan_serial(Int lines, Int length, Int inner, Out *out, const In *in) {
  using T = typename Fold::State;
  constexpr int RUN = 256;
  if (thread_index() >= lines) return;
  Int at = thread_index() / inner * length * inner + thread_index() % inner;
  T before = Fold::identity();
  for (Int left = length; left > 0; left -= RUN) {
    T sum = Fold::identity();
    const int count = int(min(left, Int(RUN)));
#pragma unroll 4
    for (int i = 0; i < count; i++, at += inner) {
      sum = Fold::merge(sum, T(widen(in[at])));
      store(out[at], Fold::merge(before, sum));
    }
    before = Fold::merge(before, sum);
  }
}

// The sum of a row's earlier tiles. Every tile posts its own sum, and the last of each group of
// BLOCK posts the group's too. They are always added in one order, so results repeat exactly.
template <class Fold, class T>
__device__ inline T sum_of_earlier(Notice<T> *of_tiles, unsigned tile, unsigned tiles, T own) {
  const auto total_of = [](T own) {
    return Team(BLOCK, false).total(own, [](T a, T b) { return Fold::merge(a, b); });
  };
  Notice<T> *of_groups = of_tiles + tiles;
  const unsigned group = tile / BLOCK, place = tile % BLOCK;
  const bool has_sum = threadIdx.x == BLOCK - 1;
  if (has_sum) of_tiles[tile].post(own);
  T part = threadIdx.x < place ? of_tiles[group * BLOCK + threadIdx.x].await() : Fold::identity();
  if (place == BLOCK - 1) {
    const T in_group = total_of(has_sum ? own : part);
    if (has_sum) of_groups[group].post(in_group);
  }
  for (unsigned i = threadIdx.x; i < group; i += BLOCK)
    part = Fold::merge(part, of_groups[i].await());
  return total_of(part);
}

// A block takes one tile of a row, in a single pass. With one tile for each row, there is no board.
template <class Fold, class Out, class In>
__global__ void scan_tiles(Int length, unsigned tiles, Out *out, const In *in,
                           unsigned long long *board) {
  using T = typename Fold::State;
  __shared__ T items[BLOCK * SCAN_RUN];
  const unsigned turn = board ? take_turn(board) : blockIdx.x, row = turn / tiles;
  const Int tile = turn % tiles, start = row * length + tile * BLOCK * SCAN_RUN;
  const int count = int(min(length - tile * BLOCK * SCAN_RUN, Int(BLOCK * SCAN_RUN)));
#pragma unroll
  for (int k = 0; k < SCAN_RUN; k++) {
    const int i = k * BLOCK + threadIdx.x;
    items[i] = i < count ? T(widen(in[start + i])) : Fold::identity();
  }
  __syncthreads();

  T *run = &items[threadIdx.x * SCAN_RUN];
  T sum = Fold::identity();
  for (int i = 0; i < SCAN_RUN; i++) sum = Fold::merge(sum, run[i]);
  T before = fold_before<Fold>(sum), earlier = Fold::identity();
  if (board) {
    auto *notices = reinterpret_cast<Notice<T> *>(board + 1) + Int(row) * (tiles + tiles / BLOCK);
    earlier = sum_of_earlier<Fold>(notices, unsigned(tile), tiles, Fold::merge(before, sum));
  }
  for (int i = 0; i < SCAN_RUN; i++)
    run[i] = Fold::merge(earlier, before = Fold::merge(before, run[i]));
  __syncthreads();
#pragma unroll
  for (int k = 0; k < SCAN_RUN; k++) {
    const int i = k * BLOCK + threadIdx.x;
    if (i < count) store(out[start + i], items[i]);
  }
}
