// Reduces a formula that pairs each row of some operands with each row of others, as a matrix of
// distances does. A thread has a tile of results, so that it uses each value that it loads many
// times.

#include "axes.cuh"
#include "folds.cuh"

// A tile has `Rows` results along `down`, and a pack of them along `across`, which counts packs.
// `Still` has a bit for each operand that stands still along `down`.
template <int Width, int Rows, unsigned Still, class Fold, class Formula, class Out>
__global__ void __launch_bounds__(BLOCK)
    reduce_pairs(Formula formula, Out *out, Int threads, double divisor, Line<Formula::N> across,
                 Line<Formula::N> down, Line<Formula::N> reduced, Axes<Formula::N> others) {
  const Int index = thread_index();
  if (index >= threads) return;
  const Int tiles_down = (down.size + Rows - 1) / Rows;
  const Int band = quotient(index, across.size), outer = quotient(band, tiles_down);
  // The last tile is moved back to fit, and gives some results a second time.
  const Int first_row = min((band - outer * tiles_down) * Rows, down.size - Rows);
  const auto corner =
      locate(others, outer).moved(down, first_row).moved(across, index - band * across.size);

  typename Fold::State states[Rows][Width];
#pragma unroll
  for (int n = 0; n < Rows * Width; n++) states[n / Width][n % Width] = Fold::identity();
  const auto fold = [&](int i, bool is_first) {
    const auto places = corner.moved(reduced, i);
#pragma unroll
    for (int row = 0; row < Rows; row++) {
      const auto pack = formula.template at<Width>(places.template moved<Still>(down, row));
#pragma unroll
      for (int k = 0; k < Width; k++) {
        const auto next = Fold::of(pack.items[k], i);
        states[row][k] = is_first ? next : Fold::merge(states[row][k], next);
      }
    }
  };
  if (!Fold::has_identity) fold(0, true);
#pragma unroll 2
  for (int i = !Fold::has_identity; i < int(reduced.size); i++) fold(i, false);

#pragma unroll
  for (int row = 0; row < Rows; row++) {
    Pack<decltype(Fold::finish(states[0][0], divisor)), Width> results;
#pragma unroll
    for (int k = 0; k < Width; k++) results.items[k] = Fold::finish(states[row][k], divisor);
    store_pack(out + corner.moved(down, row).last(), results);
  }
}
