// Element types, and the wider ones in which they are worked on.
#pragma once

#include "constants.cuh"
#include "small-floats.cuh"

typedef long long Int;

struct Clamped {
  unsigned char value;
};

// An element of any type, for kernels that only move them.
template <int Bytes>
struct Bits;
#define BITS(Type)            \
  template <>                 \
  struct Bits<sizeof(Type)> { \
    using Word = Type;        \
    Word word;                \
  };
BITS(unsigned char)
BITS(unsigned short)
BITS(unsigned)
BITS(unsigned long long)

template <class A, class B>
constexpr bool is_same = false;
template <class A>
constexpr bool is_same<A, A> = true;

template <class T>
constexpr bool is_float = is_same<T, float> || is_same<T, double>;

__device__ inline Int thread_index() {
  return Int(blockIdx.x) * BLOCK + threadIdx.x;
}

template <class T>
__device__ inline T widen(T x) {
  return x;
}
__device__ inline int widen(Clamped x) {
  return x.value;
}

// The low 64 bits of the whole part. C leaves that undefined for most floats.
__device__ inline Int wrapped(double x) {
  if (fabs(x) < 0x1p63) return Int(x);
  if (x - x != 0) return 0;
  return Int((unsigned long long)(x - floor(x * 0x1p-64) * 0x1p64));
}

// Converts as a store into a typed array does.
template <class To, class T>
__device__ inline To narrow(T x) {
  if constexpr (is_same<To, Half> || is_same<To, BFloat16>) {
    return To::from(is_same<T, float> || sizeof(T) < 4 ? float(x) : round_to_odd(double(x)));
  } else if constexpr (is_same<To, Clamped>) {
    if constexpr (is_float<T>) x = rint(x);
    return {(unsigned char)(x >= 255 ? 255 : x > 0 ? int(x) : 0)};
  } else if constexpr (is_float<T> && !is_float<To>) {
    return To(wrapped(x));
  } else {
    return To(x);
  }
}

template <class Out, class T>
__device__ inline void store(Out &cell, T value) {
  cell = narrow<Out>(value);
}

// Elements that lie side by side, and are moved by one instruction.
template <class T, int Width>
struct alignas(sizeof(T) * Width < PACK_BYTES ? sizeof(T) * Width : PACK_BYTES) Pack {
  T items[Width];
};

template <int Width, class T>
__device__ inline Pack<T, Width> load_pack(const T *at) {
  return *reinterpret_cast<const Pack<T, Width> *>(at);
}

// For an operand that stands still along a pack.
template <int Width, class T>
__device__ inline Pack<T, Width> load_repeated(const T *at) {
  const T item = *at;
  Pack<T, Width> pack;
#pragma unroll
  for (int i = 0; i < Width; i++) pack.items[i] = item;
  return pack;
}

// Stands for a pointer into an array whose elements are their own positions.
struct Counter {
  Int position;

  __device__ Counter operator+(Int step) const {
    return {position + step};
  }
};

template <int Width>
__device__ inline Pack<Int, Width> load_pack(Counter at) {
  Pack<Int, Width> pack;
#pragma unroll
  for (int i = 0; i < Width; i++) pack.items[i] = at.position + i;
  return pack;
}

template <int Width>
__device__ inline Pack<Int, Width> load_repeated(Counter at) {
  return load_repeated<Width>(&at.position);
}

template <class Out, class T, int Width>
__device__ inline void store_pack(Out *at, const Pack<T, Width> &values) {
  Pack<Out, Width> pack;
#pragma unroll
  for (int i = 0; i < Width; i++) store(pack.items[i], values.items[i]);
  *reinterpret_cast<Pack<Out, Width> *>(at) = pack;
}

template <class T>
__device__ inline bool is_nan(T x) {
  return x != x;
}
