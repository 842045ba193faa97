// Stores a formula's value for each element. ../nodes/formula.js writes the Formula, whose N
// operands are its inputs and then the result.

#include "axes.cuh"
#include "functions.cuh"

// For operands that each lie in aligned packs from end to end, or stand still.
template <int Width, class Formula, class Out>
__global__ void map_packed(Formula formula, Out *out, Int count) {
  const Int first = thread_index() * Width;
  if (first + Width <= count) {
    return store_pack(out + first, formula.template at<Width>(Formula::flat(first)));
  }
#pragma unroll 1
  for (Int i = first; i < count; i++) store_pack(out + i, formula.template at<1>(Formula::flat(i)));
}

// A warp takes a run of the innermost axis, and each of its threads `Rounds` packs of that run, so
// that a thread's loads overlap and a warp's are contiguous. `inner` counts packs. If it is flat,
// each operand is contiguous along it or stands still, so the rounds lie at offsets that are
// constants.
template <int Width, int Rounds, bool IsFlat, class Formula, class Out>
__global__ void map_strided(Formula formula, Out *out, Int threads, Int threads_along,
                            Line<Formula::N> inner, Axes<Formula::N> outer) {
  constexpr int LANES = Rounds > 1 ? 32 : 1, RUN = LANES * Rounds;
  const Int index = thread_index();
  if (index >= threads) return;
  const Int row = quotient(index, threads_along), along = index - row * threads_along;
  // The last run is moved back to fit, and stores only the packs that are its own.
  const Int own = along / LANES * RUN, first = min(own, inner.size - RUN) + along % LANES;
  const auto start = locate(outer, row).moved(inner, first);
  const auto places_of = [&](int round) {
    return IsFlat ? start + Formula::flat(round * LANES * Width)
                  : start.moved(inner, round * LANES);
  };
  decltype(formula.template at<Width>(start)) packs[Rounds];
#pragma unroll
  for (int round = 0; round < Rounds; round++)
    packs[round] = formula.template at<Width>(places_of(round));
#pragma unroll
  for (int round = 0; round < Rounds; round++) {
    if (int(own - first) <= round * LANES) store_pack(out + places_of(round).last(), packs[round]);
  }
}

// For inputs that are contiguous along one axis, and a result that is along another. A block reads
// a tile in the inputs' order, and writes it in the result's.
template <class Formula, class Out>
__global__ void map_transposed(Formula formula, Out *out, Line<Formula::N> read,
                               Line<Formula::N> written, Axes<Formula::N> others) {
  constexpr int SIDE = TRANSPOSE_TILE, ROWS = BLOCK / SIDE;
  // The padding puts a column's elements into different banks.
  __shared__ Out tile[SIDE][SIDE + (sizeof(Out) < 4 ? 4 / sizeof(Out) : 1)];
  const unsigned tiles_read = (read.size + SIDE - 1) / SIDE;
  const unsigned tiles_written = (written.size + SIDE - 1) / SIDE;
  const Int first_written = Int(blockIdx.x % tiles_written) * SIDE;
  const Int first_read = Int(blockIdx.x / tiles_written % tiles_read) * SIDE;
  const auto corner = locate(others, blockIdx.x / tiles_written / tiles_read)
                          .moved(read, first_read)
                          .moved(written, first_written);
  const int last_read = int(min(read.size - first_read, Int(SIDE))) - 1;
  const int last_written = int(min(written.size - first_written, Int(SIDE))) - 1;
  const int x = threadIdx.x % SIDE, y = threadIdx.x / SIDE;

  // Past the edge, a thread reads the edge again, so that no load has to wait for a branch.
  const auto column = corner.moved(read, min(x, last_read));
  Out items[SIDE / ROWS];
#pragma unroll
  for (int i = 0; i < SIDE / ROWS; i++) {
    const auto places = column.moved(written, min(y + i * ROWS, last_written));
    store(items[i], formula.template at<1>(places).items[0]);
  }
#pragma unroll
  for (int i = 0; i < SIDE / ROWS; i++) tile[y + i * ROWS][x] = items[i];
  __syncthreads();
  if (x > last_written) return;
  const auto row = corner.moved(written, x);
#pragma unroll
  for (int i = y; i < SIDE; i += ROWS) {
    if (i <= last_read) out[row.moved(read, i).last()] = tile[x][i];
  }
}
