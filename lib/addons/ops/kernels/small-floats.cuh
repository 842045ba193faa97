// The 16-bit floats. CUDA's own headers for them would take most of a compile's time.
#pragma once

#ifndef __CUDACC_RTC__
#include <cuda_fp16.h>
#endif

struct Half {
  unsigned short bits;

  __device__ static Half from(float x) {
    Half half;
#ifdef __CUDACC_RTC__
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(half.bits) : "f"(x));
#else
    const __half rounded = __float2half(x);
    memcpy(&half, &rounded, sizeof half);
#endif
    return half;
  }
};

__device__ inline float widen(Half half) {
#ifdef __CUDACC_RTC__
  float x;
  asm("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"(half.bits));
  return x;
#else
  __half same;
  memcpy(static_cast<void *>(&same), &half, sizeof half);
  return __half2float(same);
#endif
}

struct BFloat16 {
  unsigned short bits;

  __device__ static BFloat16 from(float x) {
    BFloat16 rounded;
#if defined(__CUDACC_RTC__) && __CUDA_ARCH__ >= 800
    asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(rounded.bits) : "f"(x));
#else
    const unsigned wide = __float_as_uint(x);
    rounded.bits = x != x ? 0x7FFF : (wide + 0x7FFF + (wide >> 16 & 1)) >> 16;
#endif
    return rounded;
  }
};

__device__ inline float widen(BFloat16 x) {
  return __uint_as_float(unsigned(x.bits) << 16);
}

// Rounds to a float whose last bit says whether anything was lost. Rounding that again, to 16 bits,
// gives what rounding only once would.
__device__ inline float round_to_odd(double x) {
  const float nearest = float(x);
  if (nearest == x || x != x) return nearest;
  return __uint_as_float((__float_as_uint(nearest) - (fabs(double(nearest)) > fabs(x))) | 1);
}
