// Turns a flat index into a place along each axis.
#pragma once

#include "elements.cuh"

// Takes the last digit off a number. Dividing 32 bits is several times quicker.
__device__ inline Int take_digit(Int &number, Int base) {
  const Int rest = (number | base) >> 32 ? number / base : unsigned(number) / unsigned(base);
  const Int digit = number - rest * base;
  number = rest;
  return digit;
}
