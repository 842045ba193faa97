// The cross entropy of each line of scores, and its gradient.

#include "report.cuh"
#include "team.cuh"

// The label whose lines have no loss, if there is one.
struct Ignored {
  Int is_given, label;

  __device__ bool is(Int other) const {
    return is_given && other == label;
  }
};

// Gives each line the weight of its class, or 1 if `weights` is null. It leaves a bad label for
// `cross_entropy` to report.
template <class T, class Weight, class Label>
__global__ void weigh_lines(Int lines, Int classes, Ignored ignored, T *out, const Label *labels,
                            const Weight *weights) {
  const Int line = thread_index();
  if (line >= lines) return;
  const Int label = Int(widen(labels[line]));
  const bool counts = label >= 0 && label < classes && !ignored.is(label);
  out[line] = counts && weights ? T(widen(weights[label])) : T(counts);
}

// Gives each line's loss, or the gradient of `scale` times their sum. In that sum each may have a
// factor of its own.
template <class T, class In, class Label>
__global__ void cross_entropy(Int lines, Int size, int team_size, double scale, Ignored ignored,
                              T *losses, In *gradient, const In *in, const Label *labels,
                              const T *factors, js::Report *report, int site) {
  // A thread keeps this many of its elements in registers, and reads any others again.
  constexpr int KEPT = 16;
  const Team team(team_size, false);
  // A team that has no line must still meet the others.
  const Int length = team.result < lines ? size : 0, start = team.result * size;
  T kept[KEPT];
#pragma unroll
  for (int k = 0; k < KEPT; k++) {
    const int i = team.member + k * team.size;
    kept[k] = i < length ? widen(in[start + i]) : 0;
  }
  const auto each = [&](auto visit) {
#pragma unroll
    for (int k = 0; k < KEPT; k++) {
      const int i = team.member + k * team.size;
      if (i < length) visit(i, kept[k]);
    }
#pragma unroll 4
    for (Int i = team.member + KEPT * team.size; i < length; i += team.size)
      visit(i, T(widen(in[start + i])));
  };

  T top = -INFINITY, total = 0, lost = 0;
  each([&](Int, T x) { top = fmax(top, x); });
  top = team.total(top, [](T a, T b) { return fmax(a, b); });
  // A line may be very long, so what each addition rounds off is carried on to the next.
  each([&](Int, T x) {
    const T term = exp(x - top) - lost, next = total + term;
    lost = (next - total) - term;
    total = next;
  });
  total = team.sum(total);
  if (team.result >= lines) return;

  const auto given = widen(labels[team.result]);
  const Int label = Int(given);
  if (ignored.is(label)) {
    if (gradient) each([&](Int i, T) { store(gradient[start + i], T(0)); });
    if (losses && team.member == 0) losses[team.result] = 0;
    return;
  }
  const bool is_inside = label >= 0 && label < length;
  if (!is_inside) js::report(report, site, double(given), length);
  if (gradient) {
    const T share = 1 / total, factor = factors ? T(scale) * factors[team.result] : T(scale);
    each([&](Int i, T x) {
      store(gradient[start + i], (exp(x - top) * share - (i == label)) * factor);
    });
  } else if (team.member == 0) {
    losses[team.result] = is_inside ? log(total) - (widen(in[start + label]) - top) : T(NAN);
  }
}
