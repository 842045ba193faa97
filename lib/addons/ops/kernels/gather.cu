#include "axes.cuh"
#include "functions.cuh"
#include "report.cuh"

// The operands are the source, which `axes` do not move along the gathered axis, and the indices.
// An Item is an element, or several that are taken together.
template <class Item, class Index>
__global__ void gather(Int count, Int length, Int step, Axes<2> axes, Item *out, const Item *in,
                       const Index *indices, js::Report *report, int site) {
  if (thread_index() >= count) return;
  const auto places = locate(axes, thread_index());
  const auto given = widen(indices[places.at[1]]);
  const Int index = is_negative(given) ? Int(given) + length : Int(given);
  const bool is_inside = index >= 0 && index < length;
  if (!is_inside) js::report(report, site, double(given), length);
  // What the memory held before must not show, even to a process that is not told of the failure.
  out[thread_index()] = is_inside ? in[places.at[0] + index * step] : Item{};
}
