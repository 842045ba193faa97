#include "operands.cuh"
#include "report.cuh"

// The operands are the source, which `axes` do not move along the gathered axis, and the indices.
template <class Item, class Index>
__global__ void gather(Int count, Int length, Int stride, Operands operands, Axes axes, Item *out,
                       const Item *in, const Index *indices, js::Report *report, int site) {
  if (thread_index() >= count) return;
  Int at[] = {operands.each[0].whole, operands.each[1].whole};
  locate(axes, thread_index(), at);
  const auto given = widen(indices[at[1]]);
  const Int index = double(given) < 0 ? Int(given) + length : Int(given);
  if (index < 0 || index >= length) return js::report(report, site, double(given), length);
  out[thread_index()] = in[at[0] + index * stride];
}
