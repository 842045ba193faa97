// Softmax along the middle axis of [outer, length, inner], and the loss that is built on it.

#include "report.cuh"
#include "team.cuh"

// A thread keeps this many of its elements in registers, and reads any others again.
constexpr int KEPT = 16;

// One line along the axis, with what its softmax needs.
template <class T, class In>
struct Line {
  const Team team;
  const In *in;
  // It is zero for a team that has no line, but must still meet the others.
  Int length;
  Int start, stride;
  T top, total;
  T kept[KEPT];

  __device__ Line(Int lines, Int size, Int inner, int team_size, const In *in)
      : team(team_size, inner > 1), in(in), length(team.result < lines ? size : 0), stride(inner) {
    start =
        inner == 1 ? team.result * size : team.result / inner * size * inner + team.result % inner;
    top = -INFINITY;
    each_kept([&](Int i, T &x) { x = at(i); });
    each_kept([&](Int, T &x) { top = fmax(top, x); });
    each_other([&](Int i) { top = fmax(top, at(i)); });
    top = team.total(top, [](T a, T b) { return fmax(a, b); });
    total = 0;
    each_kept([&](Int, T &x) { total += x = exp(x - top); });
    each_other([&](Int i) { total += exp(at(i) - top); });
    total = team.total(total, [](T a, T b) { return a + b; });
  }

  template <class Visit>
  __device__ void each_kept(Visit visit) {
    const int end = int(min(length, Int(KEPT * BLOCK)));
#pragma unroll
    for (int k = 0; k < KEPT; k++) {
      const int i = team.member + k * team.size;
      if (i < end) visit(i, kept[k]);
    }
  }

  template <class Visit>
  __device__ void each_other(Visit visit) const {
#pragma unroll 4
    for (Int i = team.member + KEPT * team.size; i < length; i += team.size) visit(i);
  }

  // Visits each position with its softmax.
  template <class Visit>
  __device__ void each_share(Visit visit) {
    const T scale = 1 / total;
    each_kept([&](Int i, T &x) { visit(i, x * scale); });
    each_other([&](Int i) { visit(i, exp(at(i) - top) * scale); });
  }

  __device__ T at(Int i) const {
    return widen(in[start + i * stride]);
  }
};

template <class T, class In>
__global__ void softmax(Int lines, Int length, Int inner, int team_size, In *out, const In *in) {
  Line<T, In> line(lines, length, inner, team_size, in);
  line.each_share([&](Int i, T share) { store(out[line.start + i * inner], share); });
}

// Gives each line's loss, or the gradient of `scale` times their sum.
template <class T, class In, class Label>
__global__ void cross_entropy(Int lines, Int length, int team_size, T scale, T *losses,
                              In *gradient, const In *in, const Label *labels, js::Report *report,
                              int site) {
  Line<T, In> line(lines, length, 1, team_size, in);
  if (line.team.result >= lines) return;
  const auto given = widen(labels[line.team.result]);
  const Int label = Int(given);
  if (label < 0 || label >= length) return js::report(report, site, double(given), length);
  if (gradient) {
    line.each_share(
        [&](Int i, T share) { store(gradient[line.start + i], (share - (i == label)) * scale); });
  } else if (line.team.member == 0) {
    losses[line.team.result] = log(line.total) - (line.at(label) - line.top);
  }
}
