// Philox 4x32 with ten rounds. An element depends only on the seed and its own position.

#include "elements.cuh"

struct Draw {
  unsigned long long halves[2];
};

__device__ inline Draw philox(unsigned long long counter, unsigned long long seed) {
  unsigned a = unsigned(counter), b = unsigned(counter >> 32), c = 0, d = 0;
  unsigned key_low = unsigned(seed), key_high = unsigned(seed >> 32);
  for (int round = 0; round < 10; round++, key_low += 0x9E3779B9, key_high += 0xBB67AE85) {
    const unsigned long long first = 0xD2511F53ULL * a, second = 0xCD9E8D57ULL * c;
    a = unsigned(second >> 32) ^ b ^ key_low;
    c = unsigned(first >> 32) ^ d ^ key_high;
    b = unsigned(second);
    d = unsigned(first);
  }
  return {{(unsigned long long)a << 32 | b, (unsigned long long)c << 32 | d}};
}

// From 0 up to 1, in as many bits as the result has, so that rounding never makes it 1.
template <class T>
__device__ inline T fraction(unsigned long long random, int bits) {
  return T(random >> (64 - bits)) / T(1ULL << bits);
}

// `scale` and `shift` are divided by `stretch`, where the range is wider than the type's greatest
// value. A uniform draw that rounds to below `least`, or to `high`, becomes `least`. That gives the
// least value the half of its share which rounding leaves to the end.
template <class T, class Out>
__global__ void draw(Int count, unsigned long long seed, bool is_normal, int bits, T scale, T shift,
                     int stretch, T least, T high, Out *out) {
  const Draw drawn = philox(thread_index(), seed);
  T pair[] = {fraction<T>(drawn.halves[0], bits), fraction<T>(drawn.halves[1], bits)};
  if (is_normal) {
    const T radius = sqrt(-2 * log(1 - pair[0])), angle = T(6.283185307179586) * pair[1];
    pair[0] = radius * cos(angle);
    pair[1] = radius * sin(angle);
  }
  for (int i = 0; i < 2; i++) {
    const Int at = 2 * thread_index() + i;
    const T value = widen(narrow<Out>((pair[i] * scale + shift) * stretch));
    if (at < count) store(out[at], is_normal || (value >= least && value < high) ? value : least);
  }
}
