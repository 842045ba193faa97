// The functions of one element of each input. All of their inputs have the type T.
#pragma once

#include "elements.cuh"

#define FUNCTION(Name, inputs, ...)    \
  template <class T>                   \
  __device__ inline auto Name inputs { \
    return __VA_ARGS__;                \
  }

// One that has another value for integers.
#define FLOAT_FUNCTION(Name, of_float, of_integer) \
  template <class T>                               \
  __device__ inline auto Name(T x) {               \
    if constexpr (is_float<T>)                     \
      return of_float;                             \
    else                                           \
      return of_integer;                           \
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
__device__ inline T log_add_exp(T a, T b) {
  // Two equal infinities have no difference.
  return a == b ? a + T(0.69314718055994531) : greatest(a, b) + log1p(exp(-fabs(a - b)));
}

// For the 16-bit floats. The bits of floats of one sign are in the order of their magnitudes.
template <class Small>
__device__ inline float next_after(float from, float to) {
  if (from == to || is_nan(from) || is_nan(to)) return from == to ? to : from + to;
  Small next = Small::from(from == 0 ? copysignf(0, to) : from);
  next.bits += from == 0 || (to > from) == (from > 0) ? 1 : -1;
  return widen(next);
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

// What stands for `normal_below` in the GELU that is written with tanh. As a sigmoid, it keeps the
// lower tail's digits.
constexpr double GELU_SCALE = 1.5957691216057308, GELU_CUBIC = 0.044715;

template <class T>
__device__ inline T logistic_below(T x) {
  return 1 / (1 + exp(-T(GELU_SCALE) * x * (1 + T(GELU_CUBIC) * x * x)));
}

template <class T>
__device__ inline T gelu_tanh_slope(T x) {
  const T below = logistic_below(x), density = below * (1 - below);
  // Far out, the cube may overflow.
  if (density == 0) return below;
  return below + density * T(GELU_SCALE) * x * (1 + T(3 * GELU_CUBIC) * x * x);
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
FUNCTION(Square, (T x), x * x)
FUNCTION(Reciprocal, (T x), 1 / x)
FUNCTION(Sign, (T x), is_nan(x) ? x : T((x > 0) - is_negative(x)))
FUNCTION(Copysign, (T a, T b), copysign(a, b))
FUNCTION(Nextafter, (T a, T b), nextafter(a, b))
FUNCTION(HalfNextafter, (T a, T b), next_after<Half>(a, b))
FUNCTION(BFloat16Nextafter, (T a, T b), next_after<BFloat16>(a, b))
FLOAT_FUNCTION(Abs, fabs(x), is_negative(x) ? T(0ULL - x) : x)
FLOAT_FUNCTION(Round, rint(x), x)
FLOAT_FUNCTION(Floor, floor(x), x)
FLOAT_FUNCTION(Ceil, ceil(x), x)
FLOAT_FUNCTION(Trunc, trunc(x), x)

FUNCTION(Sqrt, (T x), sqrt(x))
FUNCTION(Exp, (T x), exp(x))
FUNCTION(Log, (T x), log(x))
FUNCTION(Erf, (T x), erf(x))
FUNCTION(Expm1, (T x), expm1(x))
FUNCTION(Log1p, (T x), log1p(x))
FUNCTION(Log2, (T x), log2(x))
FUNCTION(Log10, (T x), log10(x))
FUNCTION(Sin, (T x), sin(x))
FUNCTION(Cos, (T x), cos(x))
FUNCTION(Tan, (T x), tan(x))
FUNCTION(Asin, (T x), asin(x))
FUNCTION(Acos, (T x), acos(x))
FUNCTION(Atan, (T x), atan(x))
FUNCTION(Sinh, (T x), sinh(x))
FUNCTION(Cosh, (T x), cosh(x))
FUNCTION(Asinh, (T x), asinh(x))
FUNCTION(Acosh, (T x), acosh(x))
FUNCTION(Atanh, (T x), atanh(x))
FUNCTION(Atan2, (T a, T b), atan2(a, b))
FUNCTION(Hypot, (T a, T b), hypot(a, b))
FUNCTION(Logaddexp, (T a, T b), log_add_exp(a, b))

FUNCTION(Equal, (T a, T b), int(a == b))
FUNCTION(NotEqual, (T a, T b), int(a != b))
FUNCTION(Less, (T a, T b), int(a < b))
FUNCTION(LessEqual, (T a, T b), int(a <= b))
FUNCTION(Greater, (T a, T b), int(a > b))
FUNCTION(GreaterEqual, (T a, T b), int(a >= b))
FUNCTION(LogicalAnd, (T a, T b), int(a != 0 && b != 0))
FUNCTION(LogicalOr, (T a, T b), int(a != 0 || b != 0))
FUNCTION(LogicalXor, (T a, T b), int((a != 0) != (b != 0)))
FUNCTION(LogicalNot, (T x), int(x == 0))
FUNCTION(IsNan, (T x), int(is_nan(x)))
FLOAT_FUNCTION(IsInfinite, int(fabs(x) == T(INFINITY)), 0)
FLOAT_FUNCTION(IsFinite, int(fabs(x) < T(INFINITY)), 1)
FLOAT_FUNCTION(SignBit, int(copysign(T(1), x) < 0), int(is_negative(x)))
// Below, at or above zero, as an int64 is against a uint64. No type holds both.
FUNCTION(SignedOrder, (T a, T b), Int(a) < 0 || a < b ? -1 : int(a > b))

FUNCTION(BitwiseAnd, (T a, T b), a & b)
FUNCTION(BitwiseOr, (T a, T b), a | b)
FUNCTION(BitwiseXor, (T a, T b), a ^ b)
FUNCTION(BitwiseInvert, (T x), ~x)
FUNCTION(ShiftLeft, (T a, T b), T(is_shift(b) ? (unsigned long long)a << b : 0))
FUNCTION(ShiftRight, (T a, T b), is_shift(b) ? T(a >> b) : T(is_negative(a) ? -1 : 0))

// In the type in which clamped bytes are worked on, these could leave the range before the clamp.
FUNCTION(ClampedPow, (T a, T b), T(least(power(Int(least(a, b > 7 ? 2 : a)), Int(least(b, 8))), 255LL)))
FUNCTION(ClampedBitwiseInvert, (T x), 255 - x)
FUNCTION(ClampedShiftLeft, (T a, T b), a << least(b, 8))

FUNCTION(Relu, (T x), greatest(x, T(0)))
FUNCTION(Sigmoid, (T x), 1 / (1 + exp(-x)))
FUNCTION(Tanh, (T x), tanh(x))
FUNCTION(Gelu, (T x), x * normal_below(x))
FUNCTION(GeluTanh, (T x), x * logistic_below(x))
FUNCTION(ReluBackward, (T grad, T x), x <= 0 ? T(0) : grad)
FUNCTION(SigmoidBackward, (T grad, T y), grad * y * (1 - y))
FUNCTION(TanhBackward, (T grad, T y), grad * (1 - y * y))
FUNCTION(GeluBackward, (T grad, T x), grad * (normal_below(x) + x * normal_density(x)))
FUNCTION(GeluTanhBackward, (T grad, T x), grad * gelu_tanh_slope(x))
FUNCTION(SoftmaxBackward, (T grad, T y, T dot), y * (grad - dot))

FUNCTION(InverseDeviation, (T variance, T epsilon), inverse_deviation(variance, epsilon))
FUNCTION(MultiplyAdd, (T a, T b, T c), a * b + c)
FUNCTION(NormalizeBackward, (T scaled, T normalized, T inverse, T level, T slope),
         inverse * (scaled - level - normalized * slope))
FUNCTION(Blend, (T a, T b, T of_a, T of_b), a * of_a + b * of_b)
// clang-format on
