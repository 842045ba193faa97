'use strict';

// Arrow's bitmaps, which hold a bit for each row, from the lowest bit of a byte.

/** @typedef {{ bits: Uint8Array | undefined, offset: number, length: number }} Stretch with no `bits`, all are 1 */

/** @type {(bits: Uint8Array, index: number) => number} */
const bitAt = (bits, index) => (bits[Math.floor(index / 8)] >> (index % 8)) & 1;

/**
 * Copies `count` bits to a place in `target` that is still zero.
 * @param {Uint8Array} target
 * @param {number} to
 * @param {Uint8Array | undefined} source none for bits that are all 1
 * @param {number} from
 * @param {number} count
 */
function copyBits(target, to, source, from, count) {
  const head = Math.min(count, (8 - (to % 8)) % 8);
  const bytes = Math.floor((count - head) / 8);
  /** @type {(begin: number, end: number) => void} */
  function copySingly(begin, end) {
    for (let i = begin; i < end; i++)
      target[Math.floor((to + i) / 8)] |= (source ? bitAt(source, from + i) : 1) << ((to + i) % 8);
  }
  copySingly(0, head);
  copySingly(head + 8 * bytes, count);

  const [at, first, shift] = [(to + head) / 8, Math.floor((from + head) / 8), (from + head) % 8];
  if (bytes === 0) return;
  if (!source) target.fill(0xff, at, at + bytes);
  else if (shift === 0) target.set(source.subarray(first, first + bytes), at);
  else {
    for (let i = 0; i < bytes; i++)
      target[at + i] = (source[first + i] | (source[first + i + 1] << 8)) >> shift;
  }
}

/**
 * Joins stretches of bitmaps into one.
 * @param {Stretch[]} stretches
 */
function joinBits(stretches) {
  const count = stretches.reduce((sum, { length }) => sum + length, 0);
  const joined = new Uint8Array(Math.ceil(count / 8));
  let to = 0;
  for (const { bits, offset, length } of stretches) {
    copyBits(joined, to, bits, offset, length);
    to += length;
  }
  return joined;
}

exports.bitAt = bitAt;
exports.joinBits = joinBits;
