// Element types, and the wider ones in which they are worked on.
#pragma once

#include "constants.cuh"

#ifdef HAS_SMALL_FLOATS
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#endif

typedef long long Int;

struct Clamped {
  unsigned char value;
};

// An element of any type, for kernels that only move them. A launch lets any array pass for a
// pointer to a struct.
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
template <class To>
struct Narrow {
  template <class T>
  __device__ static To from(T x) {
    if constexpr (is_same<To, Clamped>) {
      return {(unsigned char)(x >= 255 ? 255 : x > 0 ? int(rint(double(x))) : 0)};
    } else if constexpr (is_float<T> && !is_float<To>) {
      return To(wrapped(x));
    } else {
      return To(x);
    }
  }
};

#ifdef HAS_SMALL_FLOATS
#define SMALL_FLOAT(Type, name)                                                         \
  __device__ inline float widen(Type x) {                                               \
    return __##name##2float(x);                                                         \
  }                                                                                     \
  template <>                                                                           \
  struct Narrow<Type> {                                                                 \
    template <class T>                                                                  \
    __device__ static Type from(T x) {                                                  \
      return is_same<T, float> ? __float2##name(float(x)) : __double2##name(double(x)); \
    }                                                                                   \
  };
SMALL_FLOAT(__half, half)
SMALL_FLOAT(__nv_bfloat16, bfloat16)
#endif

template <class Out, class T>
__device__ inline void store(Out &cell, T value, bool accumulate = false) {
  cell = accumulate ? Narrow<Out>::from(widen(cell) + value) : Narrow<Out>::from(value);
}

template <class T>
__device__ inline bool is_nan(T x) {
  return x != x;
}
