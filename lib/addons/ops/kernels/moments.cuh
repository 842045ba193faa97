// The sums from which a mean and a variance come. They are taken of the distances from a rough
// mean. That keeps a small variance, and their own mean is what rounding took from the rough one.
#pragma once

#include "functions.cuh"

template <class T>
struct Moments {
  T sum, sum_of_squares;

  __device__ Moments operator+(Moments other) const {
    return {sum + other.sum, sum_of_squares + other.sum_of_squares};
  }
  __device__ T mean(T count) const {
    return sum / count;
  }
  __device__ T variance(T count) const {
    return greatest(sum_of_squares / count - mean(count) * mean(count), T(0));
  }
};
