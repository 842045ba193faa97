// The two 16-bit float types, in software, since few compilers have both.
#pragma once

template <int ExponentBits>
struct cudajs_small_float {
  static constexpr int fraction_bits = 15 - ExponentBits;
  static constexpr int bias = (1 << (ExponentBits - 1)) - 1;
  static constexpr int infinity = (2 * bias + 1) << fraction_bits;

  static uint16_t encode(double value) {
    if (isnan(value)) return 0x7FFF;
    int sign = signbit(value) ? 0x8000 : 0;
    int exponent = value == 0 || isinf(value) ? 1 : max(ilogb(value) + bias, 1);
    if (isinf(value) || exponent > 2 * bias) return sign | infinity;
    int steps = static_cast<int>(nearbyint(ldexp(fabs(value), fraction_bits + bias - exponent)));
    return sign | (((exponent - 1) << fraction_bits) + steps);
  }

  static float decode(uint16_t bits) {
    int magnitude = bits & 0x7FFF;
    int exponent = max(magnitude >> fraction_bits, 1);
    int steps = magnitude - ((exponent - 1) << fraction_bits);
    float value = ldexpf(static_cast<float>(steps), exponent - bias - fraction_bits);
    if (magnitude >= infinity) value = magnitude == infinity ? INFINITY : NAN;
    return bits & 0x8000 ? -value : value;
  }
};

#define CUDAJS_SMALL_FLOAT_OPERATOR(T, op, function) \
  inline T operator op(T a, T b) {                   \
    return double(float(a)) op float(b);             \
  }                                                  \
  inline T &operator op##=(T &a, T b) {              \
    return a = a op b;                               \
  }                                                  \
  inline T function(T a, T b) {                      \
    return a op b;                                   \
  }

#define CUDAJS_SMALL_FLOAT(T, exponent_bits, name)                              \
  struct T {                                                                    \
    uint16_t bits;                                                              \
    T() = default;                                                              \
    T(double value) : bits(cudajs_small_float<exponent_bits>::encode(value)) {} \
    operator float() const {                                                    \
      return cudajs_small_float<exponent_bits>::decode(bits);                   \
    }                                                                           \
  };                                                                            \
  CUDAJS_SMALL_FLOAT_OPERATOR(T, +, __hadd)                                     \
  CUDAJS_SMALL_FLOAT_OPERATOR(T, -, __hsub)                                     \
  CUDAJS_SMALL_FLOAT_OPERATOR(T, *, __hmul)                                     \
  CUDAJS_SMALL_FLOAT_OPERATOR(T, /, __hdiv)                                     \
  inline T __hfma(T a, T b, T c) {                                              \
    return double(float(a)) * float(b) + float(c);                              \
  }                                                                             \
  inline T __hneg(T a) {                                                        \
    return -float(a);                                                           \
  }                                                                             \
  inline T __habs(T a) {                                                        \
    return fabsf(a);                                                            \
  }                                                                             \
  inline T __hmin(T a, T b) {                                                   \
    return fminf(a, b);                                                         \
  }                                                                             \
  inline T __hmax(T a, T b) {                                                   \
    return fmaxf(a, b);                                                         \
  }                                                                             \
  inline T __float2##name(float value) {                                        \
    return value;                                                               \
  }                                                                             \
  inline T __float2##name##_rn(float value) {                                   \
    return value;                                                               \
  }                                                                             \
  inline T __double2##name(double value) {                                      \
    return value;                                                               \
  }                                                                             \
  inline float __##name##2float(T value) {                                      \
    return value;                                                               \
  }
