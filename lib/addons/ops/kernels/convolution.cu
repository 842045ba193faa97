// Convolutions and their two gradients, for when cuDNN is absent or refuses. All three slide the
// taps of a filter over an image, and differ only in their steps, which ../nodes/convolution.js
// works out.

#include "axes.cuh"
#include "digits.cuh"

// The operands of each Line, in their order.
enum { IMAGE, FILTER, RESULT, OPERANDS };

// One of the three axes of space. The result's place `at` and a tap meet the image at
// (at × stride + tap × dilation + offset) / divisor, if that is whole and inside it.
struct Slide {
  Int inputs, taps, outputs, steps[OPERANDS];
  Int stride, dilation, offset, divisor;
};

struct Problem {
  Line<OPERANDS> batch, groups, outputs, channels;
  // The innermost comes first.
  Slide slides[3];
};

// Each thread has one place of several output channels, which share their loads of the image. A sum
// has a term for each tap and channel. Each row of the grid takes `share` of those, and if there
// are several rows, each stores its sums in its own `length` elements of `parts`.
template <class T, class In>
__global__ void convolve(Int threads, Int share, Int length, Problem problem, const In *image,
                         const In *filter, In *out, T *parts) {
  Int index = thread_index();
  if (index >= threads) return;
  Places<OPERANDS> corner = {};
  Int starts[3], terms = problem.channels.size;
#pragma unroll
  for (int axis = 0; axis < 3; axis++) {
    const Slide &slide = problem.slides[axis];
    const Int at = take_digit(index, slide.outputs);
    corner.at[RESULT] += at * slide.steps[RESULT];
    starts[axis] = at * slide.stride + slide.offset;
    terms *= slide.taps;
  }
  const Int bunches = (problem.outputs.size + CONVOLVED_OUTPUTS - 1) / CONVOLVED_OUTPUTS;
  const Int first_output = take_digit(index, bunches) * CONVOLVED_OUTPUTS;
  const Int outputs = problem.outputs.size - first_output;
  const Int group = take_digit(index, problem.groups.size);
  corner = corner.moved(problem.outputs, first_output).moved(problem.groups, group);
  corner = corner.moved(problem.batch, index);

  T sums[CONVOLVED_OUTPUTS] = {};
  const Int end = min((blockIdx.y + 1) * share, terms);
  for (Int term = blockIdx.y * share; term < end;) {
    Int taps = term;
    const Int channel = take_digit(taps, problem.channels.size);
    const Int channels = min(problem.channels.size - channel, end - term);
    term += channels;
    auto places = corner.moved(problem.channels, channel);
    bool is_inside = true;
#pragma unroll
    for (int axis = 0; axis < 3; axis++) {
      const Slide &slide = problem.slides[axis];
      const Int tap = slide.taps > 1 ? take_digit(taps, slide.taps) : 0;
      Int at = starts[axis] + tap * slide.dilation;
      is_inside = is_inside && at >= 0 && at < slide.inputs * slide.divisor &&
                  (slide.divisor == 1 || take_digit(at, slide.divisor) == 0);
      if (!is_inside) break;
      places.at[IMAGE] += at * slide.steps[IMAGE];
      places.at[FILTER] += tap * slide.steps[FILTER];
    }
    if (!is_inside) continue;

    // Adding up each tap first keeps more digits.
    T own[CONVOLVED_OUTPUTS] = {};
    for (Int i = 0; i < channels; i++) {
      const T value = widen(image[places.at[IMAGE] + i * problem.channels.steps[IMAGE]]);
      const In *weights = filter + places.at[FILTER] + i * problem.channels.steps[FILTER];
#pragma unroll
      for (int n = 0; n < CONVOLVED_OUTPUTS; n++) {
        if (n < outputs) own[n] += value * widen(weights[n * problem.outputs.steps[FILTER]]);
      }
    }
#pragma unroll
    for (int n = 0; n < CONVOLVED_OUTPUTS; n++) sums[n] += own[n];
  }

#pragma unroll
  for (int n = 0; n < CONVOLVED_OUTPUTS; n++) {
    if (n >= outputs) break;
    const Int at = corner.moved(problem.outputs, n).last();
    if (parts)
      parts[blockIdx.y * length + at] = sums[n];
    else
      store(out[at], sums[n]);
  }
}
