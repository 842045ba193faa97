// Reduces a formula over some axes. With few results, blocks along y share out
// each, and a second kernel joins their parts.

#include "axes.cuh"
#include "folds.cuh"
#include "team.cuh"

template <class Fold, class State>
__device__ inline State total_of(const Team &team, State own) {
  return team.total(own, [](State a, State b) { return Fold::merge(a, b); });
}

template <class Out, class T>
__device__ inline void store_result(Out *out, Int index, T result) {
  store(out[index], result);
}
template <class Out, class T>
__device__ inline void store_result(Out *out, Int index, Pack<T, 2> result) {
  store_pack(out + 2 * index, result);
}

// A thread takes packs of `Width` elements. They lie along the reduced axes, and `length` counts
// packs; or else along the kept ones, and `results` does, and each thread has `Outputs` results.
template <int Width, int Outputs, class Fold, class Formula, class Out>
__global__ void reduce(Formula formula, Out *out, void *parts, Int results, Int length, Int share,
                       int team_size, bool is_across, double divisor, Axes<Formula::N> kept,
                       Axes<Formula::N> reduced) {
  using State = typename Fold::State;
  using States = Pack<State, Outputs>;
  using Values = Pack<typename Formula::Value, Width>;
  const Team team(team_size, is_across);
  const bool is_active = team.result < results;
  States states;
#pragma unroll
  for (State &state : states.items) state = Fold::identity();
  if (is_active) {
    const auto start = locate(kept, team.result);
    const auto fold = [&](const Values &pack, Int i) {
      States own;
#pragma unroll
      for (int k = 0; k < Width; k++) {
        const State next = Fold::of(pack.items[k], Outputs > 1 ? i : i * Width + k);
        own.items[k % Outputs] = k < Outputs ? next : Fold::merge(own.items[0], next);
      }
      return own;
    };
    const auto merge = [](States a, const States &b) {
#pragma unroll
      for (int k = 0; k < Outputs; k++) a.items[k] = Fold::merge(a.items[k], b.items[k]);
      return a;
    };
    const auto take = [&](Int i) {
      return fold(formula.template at<Width>(start.moved(reduced, i)), i);
    };

    if (!Fold::has_identity) states = take(0);
    const Int end = min((blockIdx.y + 1) * share, length), hop = team.size;
    Int i = blockIdx.y * share + team.member;
    // Four loads are in flight at once, and adding them up first keeps more digits.
    for (; i + 3 * hop < end; i += 4 * hop) {
      Places<Formula::N> places[4];
      Values packs[4];
#pragma unroll
      for (int k = 0; k < 4; k++) places[k] = start.moved(reduced, i + k * hop);
#pragma unroll
      for (int k = 0; k < 4; k++) packs[k] = formula.template at<Width>(places[k]);
      states =
          merge(states, merge(merge(fold(packs[0], i), fold(packs[1], i + hop)),
                              merge(fold(packs[2], i + 2 * hop), fold(packs[3], i + 3 * hop))));
    }
#pragma unroll 1
    for (; i < end; i += hop) states = merge(states, take(i));
  }
#pragma unroll
  for (int k = 0; k < Outputs; k++) {
    const State state = total_of<Fold>(team, states.items[k]);
    const Int result = team.result * Outputs + k;
    if (!is_active || team.member > 0) continue;
    if (parts) {
      static_cast<State *>(parts)[result * gridDim.y + blockIdx.y] = state;
    } else {
      store_result(out, result, Fold::finish(state, divisor));
    }
  }
}

template <class Fold, class Out>
__global__ void join_parts(Int results, Int count, int team_size, double divisor, Out *out,
                           const void *parts) {
  using State = typename Fold::State;
  const Team team(team_size, false);
  const State *own = static_cast<const State *>(parts) + team.result * count;
  const bool is_active = team.result < results;
  State state = Fold::identity();
  if (is_active) {
    if (!Fold::has_identity) state = own[0];
#pragma unroll 4
    for (Int i = team.member; i < count; i += team.size) state = Fold::merge(state, own[i]);
  }
  state = total_of<Fold>(team, state);
  if (is_active && team.member == 0) store_result(out, team.result, Fold::finish(state, divisor));
}
