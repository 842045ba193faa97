'use strict';

// The bytes of a built module, which the disk cache stores too. docs/kernels.md describes them.

/** @import { Target } from '../device/compatibility' */
/** @import { KernelInfo } from '../kernel/kernel-info' */
/**
 * @typedef {object} Contents
 * @property {number} nvrtc the compiler's version, such as 13000
 * @property {string} log
 * @property {KernelInfo[]} kernels
 * @property {Buffer} cubin either of these two may be empty
 * @property {Buffer} ptx
 */
/** @typedef {Target & Contents} BuiltModule */

const MAGIC = Buffer.from('CUDAJSMD');
const FORMAT_VERSION = 1;
const [VERSION_AT, CHECKSUM_AT, LENGTHS_AT, PARTS_AT] = [8, 12, 44, 56];

const MAX_DESCRIPTION_BYTES = 2 ** 26;

/** @type {(value: unknown, isItem: (item: any) => boolean) => boolean} */
const isListOf = (value, isItem) =>
  Array.isArray(value) && value.every((item) => item !== null && isItem(item));
/** @param {unknown} value */
const isText = (value) => typeof value === 'string';
/** @param {any} value */
const isCount = (value) => Number.isInteger(value) && value >= 0 && value < 2 ** 20;

/** @param {any} parameter */
const isParameter = ({ type = '', size = 0, ptx = '' }) =>
  isText(type) && isCount(size) && isText(ptx);

/** @param {any} kernel */
const isKernel = ({ symbol, name, aliases, parameters = [] }) =>
  isText(symbol) && isText(name) && isListOf(aliases, isText) && isListOf(parameters, isParameter);

/**
 * A checksum catches accidents. This catches a file that some other program wrote wrongly.
 * @param {Buffer} bytes
 * @returns {Target & Omit<Contents, 'cubin' | 'ptx'>}
 */
function readDescription(bytes) {
  try {
    const { compatibility, arch, nvrtc, log, kernels } = JSON.parse(bytes.toString());
    const isSound =
      [0, 1, 2].includes(compatibility) &&
      isCount(arch) &&
      isCount(nvrtc) &&
      isText(log) &&
      isListOf(kernels, isKernel);
    if (isSound) return { compatibility, arch, nvrtc, log, kernels };
  } catch {
    // Reported below, with every other way of being wrong.
  }
  throw new RangeError("The module is damaged: its description is not in the module's format");
}

/** @param {Buffer} bytes */
const checksumOf = (bytes) =>
  require('node:crypto').createHash('sha256').update(bytes.subarray(LENGTHS_AT)).digest();

/** @param {Buffer} bytes */
const isBuiltModule = (bytes) => bytes.subarray(0, MAGIC.length).equals(MAGIC);

/** @param {BuiltModule} built */
function encodeModule({ cubin, ptx, ...description }) {
  const parts = [Buffer.from(JSON.stringify(description)), cubin, ptx];
  const bytes = Buffer.alloc(parts.reduce((sum, part) => sum + part.length, PARTS_AT));
  bytes.set(MAGIC);
  bytes.writeUInt32LE(FORMAT_VERSION, VERSION_AT);
  let at = PARTS_AT;
  parts.forEach((part, i) => {
    bytes.writeUInt32LE(part.length, LENGTHS_AT + 4 * i);
    at += part.copy(bytes, at);
  });
  bytes.set(checksumOf(bytes), CHECKSUM_AT);
  return bytes;
}

/**
 * @param {Buffer} bytes
 * @returns {BuiltModule}
 */
function decodeModule(bytes) {
  const version = bytes.length >= PARTS_AT ? bytes.readUInt32LE(VERSION_AT) : 0;
  if (version > FORMAT_VERSION && version < 2 ** 16) {
    throw new RangeError(
      `The module has format ${version}, and this cudajs reads up to ${FORMAT_VERSION}. Upgrade cudajs`,
    );
  }
  const isWhole =
    version === FORMAT_VERSION &&
    isBuiltModule(bytes) &&
    checksumOf(bytes).equals(bytes.subarray(CHECKSUM_AT, LENGTHS_AT));
  if (!isWhole) throw new RangeError('The module is truncated or damaged: its checksum is wrong');

  const lengths = [0, 1, 2].map((i) => bytes.readUInt32LE(LENGTHS_AT + 4 * i));
  if (
    lengths.reduce((a, b) => a + b, PARTS_AT) !== bytes.length ||
    lengths[0] > MAX_DESCRIPTION_BYTES
  ) {
    throw new RangeError('The module is damaged: the lengths of its parts are wrong');
  }
  let at = PARTS_AT;
  const [description, cubin, ptx] = lengths.map((length) => bytes.subarray(at, (at += length)));
  return { ...readDescription(description), cubin, ptx };
}

exports.FORMAT_VERSION = FORMAT_VERSION;
exports.decodeModule = decodeModule;
exports.encodeModule = encodeModule;
exports.isBuiltModule = isBuiltModule;
