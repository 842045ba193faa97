'use strict';

// The driver takes an image with no length, and reads as far as the image's own tables say. So
// those are checked against the real length first.

const { addonWithoutDriver } = require('../native/addon');

const ELF_MAGIC = 0x464c457f;
const FATBIN_MAGIC = 0xba55ed50;
const MAX_PTX_BYTES = 2 ** 28;

/**
 * @param {Buffer} bytes PTX, a cubin or a fatbin
 * @returns {{ image: Buffer, ptx: string | undefined }} what to hand to the driver
 */
function checkImage(bytes) {
  const magic = bytes.length >= 4 ? bytes.readUInt32LE(0) : 0;
  /** @type {string | undefined} */
  let ptx;
  if (magic === ELF_MAGIC || magic === FATBIN_MAGIC) addonWithoutDriver().moduleCheckImage(bytes);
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
