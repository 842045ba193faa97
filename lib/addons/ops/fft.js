'use strict';

// The members of `fft`, by their public names.

const frequencies = require('./operators/frequencies');
const { alongOne, alongSeveral } = require('./operators/transforms');

module.exports = Object.freeze({
  fft: alongOne({ isReal: false, isInverse: false }),
  ifft: alongOne({ isReal: false, isInverse: true }),
  rfft: alongOne({ isReal: true, isInverse: false }),
  irfft: alongOne({ isReal: true, isInverse: true }),
  fftn: alongSeveral({ isReal: false, isInverse: false }),
  ifftn: alongSeveral({ isReal: false, isInverse: true }),
  rfftn: alongSeveral({ isReal: true, isInverse: false }),
  irfftn: alongSeveral({ isReal: true, isInverse: true }),
  fftfreq: frequencies.fftfreq,
  rfftfreq: frequencies.rfftfreq,
  fftshift: frequencies.fftshift,
  ifftshift: frequencies.ifftshift,
});
