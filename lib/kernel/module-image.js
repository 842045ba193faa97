'use strict';

// The driver takes an image with no length, and reads as far as the image's own tables say. So
// those are checked against the real length first.

const { addonWithoutDriver } = require('../native/addon');

const ELF_MAGIC = 0x464c457f;
const FATBIN_MAGIC = 0xba55ed50;
const MAX_PTX_BYTES = 2 ** 28;

const STRING_OR_COMMENT = /"[^"\n]*"|\/\/[^\n]*|\/\*[^]*?(?:\*\/|$)/g;
const NOT_ASCII = /[\x80-\uffff]/g;

/**
 * The driver refuses PTX with any other character, even where it has no meaning. A string in PTX
 * is a file's name or a pragma, and never data.
 * @param {string} ptx
 */
function toAscii(ptx) {
  if (ptx.search(NOT_ASCII) < 0) return ptx;
  const ascii = ptx.replace(STRING_OR_COMMENT, (text) => text.replace(NOT_ASCII, '?'));
  const at = ascii.search(NOT_ASCII);
  if (at < 0) return ascii;
  const line = ascii.slice(0, at).split('\n').length;
  const code = ascii.codePointAt(at)?.toString(16).toUpperCase().padStart(4, '0');
  throw new RangeError(`The PTX must be ASCII outside comments, but line ${line} has U+${code}`);
}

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
      .replace(/\r\n?/g, '\n');
    if (!/\.version\s+\d+\.\d+/.test(ptx)) {
      throw new TypeError('image must be the bytes of a built module, PTX, a cubin or a fatbin');
    }
    ptx = toAscii(ptx);
  }
  // The copy is aligned, and ends with the zero that text needs.
  const content = ptx === undefined ? bytes : Buffer.from(ptx);
  const image = Buffer.alloc(content.length + 1);
  image.set(content);
  return { image, ptx };
}

exports.checkImage = checkImage;
