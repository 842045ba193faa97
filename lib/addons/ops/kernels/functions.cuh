// The functions of one element of each input. All of their inputs have the type T.
#pragma once

#include "elements.cuh"

#define FUNCTION(Name, inputs, ...)    \
  template <class T>                   \
  __device__ inline auto Name inputs { \
    return __VA_ARGS__;                \
  }

template <class T>
__device__ inline bool is_negative(T x) {
  if constexpr (T(-1) < T(0))
    return x < 0;
  else
    return false;
}

template <class T>
__device__ inline T least(T a, T b) {
  return a < b || is_nan(a) ? a : b;
}

template <class T>
__device__ inline T greatest(T a, T b) {
  return a > b || is_nan(a) ? a : b;
}

// It has the divisor's sign. Among integers, dividing by zero gives zero.
template <class T>
__device__ inline T modulo(T a, T b) {
  T rest;
  if constexpr (is_float<T>) {
    rest = fmod(a, b);
    if (rest == 0) return copysign(rest, b);
  } else {
    rest = b == 0 || (is_negative(b) && b == T(-1)) ? 0 : a % b;
  }
  return rest != 0 && is_negative(rest) != is_negative(b) ? rest + b : rest;
}

template <class T>
__device__ inline T floor_divide(T a, T b) {
  if constexpr (is_float<T>) {
    if (b == 0) return a / b;
    const T rest = fmod(a, b);
    const T whole = rint((a - rest) / b) - (rest != 0 && (rest < 0) != (b < 0));
    return whole == 0 ? copysign(whole, a / b) : whole;
  } else {
    if (b == 0 || (is_negative(b) && b == T(-1))) return T(0ULL - a) * (b != 0);
    return a / b - (a % b != 0 && is_negative(a) != is_negative(b));
  }
}

template <class T>
__device__ inline T power(T base, T exponent) {
  if constexpr (is_float<T>) {
    return exponent == 2 ? base * base : pow(base, exponent);
  } else {
    if (is_negative(exponent)) return base == 1 || base == T(-1) ? (exponent & 1 ? base : 1) : 0;
    unsigned long long result = 1;
    for (unsigned long long factor = base; exponent; exponent >>= 1, factor *= factor) {
      if (exponent & 1) result *= factor;
    }
    return T(result);
  }
}

template <class T>
__device__ inline T magnitude(T x) {
  if constexpr (is_float<T>)
    return fabs(x);
  else
    return is_negative(x) ? T(0ULL - x) : x;
}

template <class T>
__device__ inline T nearest(T x) {
  if constexpr (is_float<T>)
    return rint(x);
  else
    return x;
}

template <class T>
__device__ inline bool is_shift(T count) {
  return (unsigned long long)count < 8 * sizeof(T);
}

template <class T>
__device__ inline T normal_below(T x) {
  const T scaled = x * T(0.70710678118654752);
  // erfc keeps the lower tail's digits, but in float it is too slow to keep up with memory.
  return (is_same<T, float> ? 1 + erf(scaled) : erfc(-scaled)) / 2;
}

template <class T>
__device__ inline T normal_density(T x) {
  return exp(x * x / -2) * T(0.39894228040143268);
}

// A variance that has overflowed gives NaN, where it would otherwise make every result zero.
template <class T>
__device__ inline T inverse_deviation(T variance, T epsilon) {
  return variance == T(INFINITY) ? T(NAN) : T(rsqrt(variance + epsilon));
}

// clang-format off
FUNCTION(Same, (T x), x)
FUNCTION(Add, (T a, T b), a + b)
FUNCTION(Subtract, (T a, T b), a - b)
FUNCTION(Multiply, (T a, T b), a * b)
FUNCTION(Divide, (T a, T b), a / b)
FUNCTION(FloorDivide, (T a, T b), floor_divide(a, b))
FUNCTION(Remainder, (T a, T b), modulo(a, b))
FUNCTION(Pow, (T a, T b), power(a, b))
FUNCTION(Minimum, (T a, T b), least(a, b))
FUNCTION(Maximum, (T a, T b), greatest(a, b))
FUNCTION(Clip, (T x, T low, T high), least(greatest(x, low), high))
FUNCTION(Where, (T test, T a, T b), test ? a : b)
FUNCTION(Negative, (T x), -x)
FUNCTION(Abs, (T x), magnitude(x))
FUNCTION(Round, (T x), nearest(x))
FUNCTION(Sqrt, (T x), sqrt(x))
FUNCTION(Exp, (T x), exp(x))
FUNCTION(Log, (T x), log(x))
FUNCTION(Erf, (T x), erf(x))

FUNCTION(Equal, (T a, T b), int(a == b))
FUNCTION(NotEqual, (T a, T b), int(a != b))
FUNCTION(Less, (T a, T b), int(a < b))
FUNCTION(LessEqual, (T a, T b), int(a <= b))
FUNCTION(Greater, (T a, T b), int(a > b))
FUNCTION(GreaterEqual, (T a, T b), int(a >= b))

FUNCTION(BitwiseAnd, (T a, T b), a & b)
FUNCTION(BitwiseOr, (T a, T b), a | b)
FUNCTION(BitwiseXor, (T a, T b), a ^ b)
FUNCTION(ShiftLeft, (T a, T b), T(is_shift(b) ? (unsigned long long)a << b : 0))
FUNCTION(ShiftRight, (T a, T b), is_shift(b) ? T(a >> b) : T(is_negative(a) ? -1 : 0))

// In the type in which clamped bytes are worked on, these two could overflow before the clamp.
FUNCTION(ClampedPow, (T a, T b), T(least(power(Int(least(a, b > 7 ? 2 : a)), Int(least(b, 8))), 255LL)))
FUNCTION(ClampedShiftLeft, (T a, T b), a << least(b, 8))

FUNCTION(Relu, (T x), greatest(x, T(0)))
FUNCTION(Sigmoid, (T x), 1 / (1 + exp(-x)))
FUNCTION(Tanh, (T x), tanh(x))
FUNCTION(Gelu, (T x), x * normal_below(x))
FUNCTION(ReluBackward, (T grad, T x), x <= 0 ? T(0) : grad)
FUNCTION(SigmoidBackward, (T grad, T y), grad * y * (1 - y))
FUNCTION(TanhBackward, (T grad, T y), grad * (1 - y * y))
FUNCTION(GeluBackward, (T grad, T x), grad * (normal_below(x) + x * normal_density(x)))
FUNCTION(SoftmaxBackward, (T grad, T y, T dot), y * (grad - dot))

FUNCTION(Square, (T x), x * x)
FUNCTION(InverseDeviation, (T variance, T epsilon), inverse_deviation(variance, epsilon))
FUNCTION(MultiplyAdd, (T a, T b, T c), a * b + c)
FUNCTION(NormalizeBackward, (T scaled, T normalized, T inverse, T level, T slope),
         inverse * (scaled - level - normalized * slope))
FUNCTION(Blend, (T a, T b, T of_a, T of_b), a * of_a + b * of_b)
// clang-format on
