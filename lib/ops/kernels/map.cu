// Applies a function element by element. The result is the operand after the inputs.

#include "functions.cuh"
#include "operands.cuh"

template <class T, int Width>
struct alignas(sizeof(T) * Width) Pack {
  T items[Width];
};

template <class T, class In, int Width, int N>
__device__ inline void unpack(T (&values)[Width][N], int n, const In *in,
                              const Operands &operands) {
  if (in) {
    const Pack<In, Width> pack = reinterpret_cast<const Pack<In, Width> *>(in)[thread_index()];
    for (int i = 0; i < Width; i++) values[i][n] = T(widen(pack.items[i]));
  } else {
    for (int i = 0; i < Width; i++) values[i][n] = scalar<T>(operands, n);
  }
}

// For operands that are contiguous and aligned. Each thread takes one wide load of each.
template <int Width, class Function, class T, class Out, class... In>
__global__ void map_packed(Int count, Operands operands, Out *out, const In *...in) {
  const Int first = thread_index() * Width;
  if (first + Width > count) {
    for (Int i = first; i < count; i++) {
      const Int at[] = {((void)in, i)...};
      store(out[i], evaluate<Function, T>(operands, at, in...));
    }
    return;
  }
  T values[Width][sizeof...(In)];
  int n = 0;
  (unpack(values, n++, in, operands), ...);
  Pack<Out, Width> pack;
#pragma unroll
  for (int i = 0; i < Width; i++) store(pack.items[i], Function::apply(values[i]));
  reinterpret_cast<Pack<Out, Width> *>(out)[thread_index()] = pack;
}

template <class Function, class T, class Out, class... In>
__global__ void map_strided(Int count, Operands operands, Axes axes, bool accumulate, Out *out,
                            const In *...in) {
  constexpr int N = sizeof...(In);
  if (thread_index() >= count) return;
  Int at[N + 1] = {};
  locate(axes, thread_index(), at);
  store(out[operands.each[N].whole + at[N]], evaluate<Function, T>(operands, at, in...),
        accumulate);
}
