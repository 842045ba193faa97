'use strict';

// The driver takes an image with no length, and reads as far as the image's own tables say. So
// those are checked against the real length first.

const ELF_MAGIC = 0x464c457f;
const FATBIN_MAGIC = 0xba55ed50;
const ELF_HEADER_BYTES = 64;
const SECTION_HEADER_BYTES = 64;
const PROGRAM_HEADER_BYTES = 56;
const FATBIN_HEADER_BYTES = 16;
const MAX_PTX_BYTES = 2 ** 28;
/** Section types whose size is that of memory on the GPU, not of bytes in the file. */
const NO_BITS = [8, 0x70000007, 0x70000009, 0x7000000a, 0x70000015];

/** @type {(bytes: Buffer, at: number) => number} */
const readSize = (bytes, at) => Number(bytes.readBigUInt64LE(at));

/** @type {(bytes: Buffer, end: number) => void} */
function need(bytes, end) {
  if (end <= bytes.length) return;
  throw new RangeError(`The image is truncated: it needs ${end} bytes, but has ${bytes.length}`);
}

/** @param {Buffer} bytes */
function checkElf(bytes) {
  need(bytes, ELF_HEADER_BYTES);
  const [segmentsAt, sectionsAt] = [readSize(bytes, 32), readSize(bytes, 40)];
  const segmentCount = bytes.readUInt16LE(56);
  need(bytes, segmentsAt + segmentCount * PROGRAM_HEADER_BYTES);
  need(bytes, sectionsAt + SECTION_HEADER_BYTES);
  // A count too large for the header is kept in the first section's size.
  const sectionCount = bytes.readUInt16LE(60) || readSize(bytes, sectionsAt + 32);
  need(bytes, sectionsAt + sectionCount * SECTION_HEADER_BYTES);

  for (let i = 1; i < sectionCount; i++) {
    const at = sectionsAt + i * SECTION_HEADER_BYTES;
    if (NO_BITS.includes(bytes.readUInt32LE(at + 4))) continue;
    need(bytes, readSize(bytes, at + 24) + readSize(bytes, at + 32));
  }
  for (let i = 0; i < segmentCount; i++) {
    const at = segmentsAt + i * PROGRAM_HEADER_BYTES;
    need(bytes, readSize(bytes, at + 8) + readSize(bytes, at + 32));
  }
}

/** @param {Buffer} bytes */
function checkFatbin(bytes) {
  need(bytes, FATBIN_HEADER_BYTES);
  const end = bytes.readUInt16LE(6) + readSize(bytes, 8);
  need(bytes, end);
  for (let at = bytes.readUInt16LE(6); at < end;) {
    need(bytes, at + FATBIN_HEADER_BYTES);
    at += Math.max(bytes.readUInt32LE(at + 4), FATBIN_HEADER_BYTES) + readSize(bytes, at + 8);
    need(bytes, at);
  }
}

/**
 * @param {Buffer} bytes PTX, a cubin or a fatbin
 * @returns {{ image: Buffer, ptx: string | undefined }} what to hand to the driver
 */
function checkImage(bytes) {
  const magic = bytes.length >= 4 ? bytes.readUInt32LE(0) : 0;
  /** @type {string | undefined} */
  let ptx;
  if (magic === ELF_MAGIC) checkElf(bytes);
  else if (magic === FATBIN_MAGIC) checkFatbin(bytes);
  else if (bytes.length > MAX_PTX_BYTES) {
    throw new RangeError(
      `PTX must be at most ${MAX_PTX_BYTES} bytes long, but has ${bytes.length}`,
    );
  } else {
    ptx = bytes
      .toString()
      .split('\0', 1)[0]
      .replace(/^\uFEFF/, '')
      .replaceAll('\r', '');
    if (!/\.version\s+\d+\.\d+/.test(ptx)) {
      throw new TypeError('image must be the bytes of a built module, PTX, a cubin or a fatbin');
    }
  }
  // The copy is aligned, and ends with the zero that text needs.
  const content = ptx === undefined ? bytes : Buffer.from(ptx);
  const image = Buffer.alloc(content.length + 1);
  image.set(content);
  return { image, ptx };
}

exports.checkImage = checkImage;
