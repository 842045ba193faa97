'use strict';

// The two 16-bit float formats. Node 20 has neither, and no runtime has bfloat16.

/**
 * @typedef {object} Codec
 * @property {(value: number) => number} encode to the nearest value's bits, ties to even
 * @property {(bits: number) => number} decode
 */

const scratch = new DataView(new ArrayBuffer(8));
/** Adding this leaves no bits for a fraction, so the hardware rounds, with ties to even. */
const ROUNDER = 2 ** 52;

/**
 * @param {number} exponentBits
 * @returns {Codec}
 */
function codecFor(exponentBits) {
  const fractionBits = 15 - exponentBits;
  const bias = 2 ** (exponentBits - 1) - 1;
  const one = 1 << fractionBits;
  const infinity = (2 * bias + 1) << fractionBits;
  // The gap between neighbouring values at each biased exponent. Subnormals share the first's.
  const steps = Float64Array.from(
    { length: 2 * bias + 1 },
    (_, exponent) => 2 ** (Math.max(exponent, 1) - bias - fractionBits),
  );

  return {
    // Straight from the double: rounding to float32 on the way would round twice.
    encode(value) {
      scratch.setFloat64(0, value);
      const top = scratch.getUint16(0);
      if (value !== value) return infinity | (one >> 1);
      const exponent = Math.max(((top & 0x7fff) >> 4) - 1023 + bias, 1);
      if (exponent > 2 * bias) return (top & 0x8000) | infinity;
      const count = Math.abs(value) / steps[exponent] + ROUNDER - ROUNDER;
      return (top & 0x8000) | (((exponent - 1) << fractionBits) + count);
    },

    decode(bits) {
      const magnitude = bits & 0x7fff;
      if (magnitude > infinity) return NaN;
      const exponent = magnitude >> fractionBits;
      const count = (magnitude & (one - 1)) + (exponent > 0 ? one : 0);
      const value = magnitude === infinity ? Infinity : count * steps[exponent];
      return bits & 0x8000 ? -value : value;
    },
  };
}

exports.bfloat16 = codecFor(8);
exports.float16 = codecFor(5);
