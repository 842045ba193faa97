'use strict';

// The numbers that JavaScript and the C in src/gl must agree on.
// The build turns this file into gl_abi.h, so it must not require anything.

/** How a draw call combines its colours with those already in the frame. */
const Blend = Object.freeze({
  NONE: 0,
  ALPHA: 1,
  ADD: 2,
});

exports.Blend = Blend;
