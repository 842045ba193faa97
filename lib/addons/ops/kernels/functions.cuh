// The functions of one element of each input. All of their inputs have the type T.
#pragma once

#include "elements.cuh"

#define UNPACK(...) __VA_ARGS__
#define FUNCTION(Name, inputs, ...)                      \
  struct Name {                                          \
    template <class T, int N>                            \
    __device__ static auto apply(const T (&values)[N]) { \
      const auto &[UNPACK inputs] = values;              \
      return __VA_ARGS__;                                \
    }                                                    \
  };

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
    return pow(base, exponent);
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

// clang-format off
FUNCTION(Same, (x), x)
FUNCTION(Add, (a, b), a + b)
FUNCTION(Subtract, (a, b), a - b)
FUNCTION(Multiply, (a, b), a * b)
FUNCTION(Divide, (a, b), a / b)
FUNCTION(FloorDivide, (a, b), floor_divide(a, b))
FUNCTION(Remainder, (a, b), modulo(a, b))
FUNCTION(Pow, (a, b), power(a, b))
FUNCTION(Minimum, (a, b), least(a, b))
FUNCTION(Maximum, (a, b), greatest(a, b))
FUNCTION(Clip, (x, low, high), least(greatest(x, low), high))
FUNCTION(Where, (test, a, b), test ? a : b)
FUNCTION(Negative, (x), -x)
FUNCTION(Abs, (x), magnitude(x))
FUNCTION(Round, (x), nearest(x))
FUNCTION(Sqrt, (x), sqrt(x))
FUNCTION(Exp, (x), exp(x))
FUNCTION(Log, (x), log(x))
FUNCTION(Erf, (x), erf(x))

FUNCTION(Equal, (a, b), int(a == b))
FUNCTION(NotEqual, (a, b), int(a != b))
FUNCTION(Less, (a, b), int(a < b))
FUNCTION(LessEqual, (a, b), int(a <= b))
FUNCTION(Greater, (a, b), int(a > b))
FUNCTION(GreaterEqual, (a, b), int(a >= b))

FUNCTION(BitwiseAnd, (a, b), a & b)
FUNCTION(BitwiseOr, (a, b), a | b)
FUNCTION(BitwiseXor, (a, b), a ^ b)
FUNCTION(ShiftLeft, (a, b), T(is_shift(b) ? (unsigned long long)a << b : 0))
FUNCTION(ShiftRight, (a, b), is_shift(b) ? T(a >> b) : T(is_negative(a) ? -1 : 0))

FUNCTION(Relu, (x), greatest(x, T(0)))
FUNCTION(Sigmoid, (x), 1 / (1 + exp(-x)))
FUNCTION(Tanh, (x), tanh(x))
FUNCTION(Gelu, (x), x * normal_below(x))
FUNCTION(ReluBackward, (grad, x), x <= 0 ? T(0) : grad)
FUNCTION(SigmoidBackward, (grad, y), grad * y * (1 - y))
FUNCTION(TanhBackward, (grad, y), grad * (1 - y * y))
FUNCTION(GeluBackward, (grad, x), grad * (normal_below(x) + x * normal_density(x)))
FUNCTION(SoftmaxBackward, (grad, y, dot), y * (grad - dot))

FUNCTION(SquaredGap, (x, mean), (x - mean) * (x - mean))
FUNCTION(InverseDeviation, (variance, epsilon), rsqrt(variance + epsilon))
FUNCTION(Normalize, (x, mean, variance, epsilon, weight, bias),
         (x - mean) * rsqrt(variance + epsilon) * weight + bias)
FUNCTION(TimesNormalized, (grad, weight, x, mean, inverse), grad * weight * (x - mean) * inverse)
FUNCTION(NormalizeBackward, (grad, weight, x, mean, inverse, level, slope),
         inverse * (grad * weight - level - (x - mean) * inverse * slope))
FUNCTION(Blend, (a, b, of_a, of_b), a * of_a + b * of_b)
// clang-format on
