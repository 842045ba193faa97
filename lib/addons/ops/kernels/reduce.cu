// Reduces a function of the inputs over some axes. With few results, blocks along y share out
// each, and a second kernel joins their parts.

#include "functions.cuh"
#include "operands.cuh"
#include "team.cuh"

// Merging an element twice must do no harm, unless the fold starts from zero.
template <class T>
struct Sum {
  using State = T;
  static constexpr bool starts_from_zero = true;
  __device__ static State of(T x, Int) {
    return x;
  }
  __device__ static State merge(State a, State b) {
    return a + b;
  }
  __device__ static T finish(State total, double divisor) {
    return is_float<T> ? total / T(divisor) : total;
  }
};

template <class T, bool IsMax>
struct Extreme {
  using State = T;
  static constexpr bool starts_from_zero = false;
  __device__ static State of(T x, Int) {
    return x;
  }
  __device__ static State merge(State a, State b) {
    return IsMax ? greatest(a, b) : least(a, b);
  }
  __device__ static T finish(State best, double) {
    return best;
  }
};

// NaN wins, and of equals the first.
template <class T, bool IsMax>
struct Position {
  struct State {
    T value;
    Int index;
  };
  static constexpr bool starts_from_zero = false;
  __device__ static State of(T x, Int index) {
    return {x, index};
  }
  __device__ static State merge(State a, State b) {
    if (a.value == b.value || (is_nan(a.value) && is_nan(b.value)))
      return a.index < b.index ? a : b;
    return is_nan(a.value) || (IsMax ? a.value > b.value : a.value < b.value) ? a : b;
  }
  __device__ static Int finish(State best, double) {
    return best.index;
  }
};

template <class Fold, class State>
__device__ inline State total_of(const Team &team, State own) {
  return team.total(own, [](State a, State b) { return Fold::merge(a, b); });
}

// A thread takes packs of `Width` elements. They lie along the reduced axes, and `length` counts
// packs; or else along the kept ones, and `results` does, and each thread has `Outputs` results.
template <int Width, int Outputs, class Fold, class Function, class T, class Out, class... In>
__global__ void reduce(Int results, Int length, Int share, int team_size, bool is_across,
                       double divisor, Operands operands, Axes kept, Axes reduced, Out *out,
                       void *parts, const In *...in) {
  using State = typename Fold::State;
  constexpr int N = sizeof...(In);
  const Team team(team_size, is_across);
  const bool is_active = team.result < results;
  State states[Outputs] = {};
  if (is_active) {
    Int start[N] = {};
    locate(kept, team.result, start);
    const auto take = [&](Int i, bool is_first) {
      Int at[N];
      for (int n = 0; n < N; n++) at[n] = start[n];
      locate(reduced, i, at);
      const auto pack =
          evaluate<Width, Function, T>(operands, Outputs > 1 ? &kept : &reduced, at, in...);
#pragma unroll
      for (int k = 0; k < Width; k++) {
        const State next = Fold::of(pack.items[k], Outputs > 1 ? i : i * Width + k);
        State &state = states[k % Outputs];
        state = is_first && k < Outputs ? next : Fold::merge(state, next);
      }
    };
    if (!Fold::starts_from_zero) take(0, true);
    const Int first = blockIdx.y * share, end = min(first + share, length);
#pragma unroll 2
    for (Int i = first + team.member; i < end; i += team.size) take(i, false);
  }
#pragma unroll
  for (int k = 0; k < Outputs; k++) {
    const State state = total_of<Fold>(team, states[k]);
    const Int result = team.result * Outputs + k;
    if (!is_active || team.member > 0) continue;
    if (parts) {
      static_cast<State *>(parts)[result * gridDim.y + blockIdx.y] = state;
    } else {
      store(out[result], Fold::finish(state, divisor));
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
  State state{};
  if (is_active) {
    if (!Fold::starts_from_zero) state = own[0];
#pragma unroll 4
    for (Int i = team.member; i < count; i += team.size) state = Fold::merge(state, own[i]);
  }
  state = total_of<Fold>(team, state);
  if (is_active && team.member == 0) store(out[team.result], Fold::finish(state, divisor));
}
