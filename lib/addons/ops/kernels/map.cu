// Applies a function element by element. The result is the operand after the inputs.

#include "functions.cuh"
#include "operands.cuh"

template <class Out, class T, int Width>
__device__ inline void store_pack(Out *at, const Pack<T, Width> &results, bool accumulate = false) {
  auto &cell = *reinterpret_cast<Pack<Out, Width> *>(at);
  Pack<Out, Width> pack;
  if (accumulate) pack = cell;
#pragma unroll
  for (int i = 0; i < Width; i++) store(pack.items[i], results.items[i], accumulate);
  cell = pack;
}

// For operands that are contiguous and aligned, and `count` elements.
template <int Width, class Function, class T, class Out, class... In>
__global__ void map_packed(Int count, Operands operands, Out *out, const In *...in) {
  const Int first = thread_index() * Width;
  if (first + Width <= count) {
    const Int at[] = {((void)in, first)...};
    return store_pack(out + first, evaluate<Width, Function, T>(operands, nullptr, at, in...));
  }
  for (Int i = first; i < count; i++) {
    const Int at[] = {((void)in, i)...};
    store_pack(out + i, evaluate<1, Function, T>(operands, nullptr, at, in...));
  }
}

// `count` and the axes count packs.
template <int Width, class Function, class T, class Out, class... In>
__global__ void map_strided(Int count, Operands operands, Axes axes, bool accumulate, Out *out,
                            const In *...in) {
  constexpr int N = sizeof...(In);
  if (thread_index() >= count) return;
  Int at[N + 1] = {};
  locate(axes, thread_index(), at);
  store_pack(out + operands.each[N].whole + at[N],
             evaluate<Width, Function, T>(operands, &axes, at, in...), accumulate);
}
