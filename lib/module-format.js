'use strict';

// The bytes of a built module, which the disk cache stores too. docs/kernels.md describes them.

/** @import { Target } from './compatibility' */
/** @import { KernelInfo } from './kernel-info' */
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

  let at = PARTS_AT;
  const [description, cubin, ptx] = [0, 1, 2].map((i) =>
    bytes.subarray(at, (at += bytes.readUInt32LE(LENGTHS_AT + 4 * i))),
  );
  return { ...JSON.parse(description.toString()), cubin, ptx };
}

exports.FORMAT_VERSION = FORMAT_VERSION;
exports.decodeModule = decodeModule;
exports.encodeModule = encodeModule;
exports.isBuiltModule = isBuiltModule;
