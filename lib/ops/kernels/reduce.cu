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

template <class Fold, class Read>
__device__ inline auto fold(const Team &team, bool is_active, Int first, Int end, Read read) {
  using State = typename Fold::State;
  State state{};
  if (is_active) {
    if (!Fold::starts_from_zero) state = read(0);
#pragma unroll 4
    for (Int i = first + team.member; i < end; i += team.size) state = Fold::merge(state, read(i));
  }
  return team.total(state, [](State a, State b) { return Fold::merge(a, b); });
}

template <class Fold, class Function, class T, class Out, class... In>
__global__ void reduce(Int results, Int length, Int share, int team_size, bool is_across,
                       double divisor, Operands operands, Axes kept, Axes reduced, Out *out,
                       void *parts, const In *...in) {
  constexpr int N = sizeof...(In);
  const Team team(team_size, is_across);
  const bool is_active = team.result < results;
  Int start[N] = {};
  if (is_active) locate(kept, team.result, start);

  const Int first = blockIdx.y * share;
  const auto state = fold<Fold>(team, is_active, first, min(first + share, length), [&](Int i) {
    Int at[N];
    for (int n = 0; n < N; n++) at[n] = start[n];
    locate(reduced, i, at);
    return Fold::of(evaluate<Function, T>(operands, at, in...), i);
  });
  if (!is_active || team.member > 0) return;
  if (parts) {
    static_cast<typename Fold::State *>(parts)[team.result * gridDim.y + blockIdx.y] = state;
  } else {
    store(out[team.result], Fold::finish(state, divisor));
  }
}

template <class Fold, class Out>
__global__ void join_parts(Int results, Int count, int team_size, double divisor, Out *out,
                           const void *parts) {
  const Team team(team_size, false);
  const auto *own = static_cast<const typename Fold::State *>(parts) + team.result * count;
  const bool is_active = team.result < results;
  const auto state = fold<Fold>(team, is_active, 0, count, [&](Int i) { return own[i]; });
  if (is_active && team.member == 0) store(out[team.result], Fold::finish(state, divisor));
}
