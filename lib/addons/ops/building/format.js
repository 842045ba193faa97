'use strict';

// The bytes of a built function. docs/fusion.md describes them.

const { pacing } = require('../../../internal');

/**
 * A region is written as `{ region: [variable, shape, strides, offset] }`, and a bigint as `{ bigint }`.
 * @typedef {unknown} Encoded
 */
/**
 * A launch, a library's call, or several ways to do one piece of work.
 * @typedef {{ kernel: number, grid: number | number[], block: number, sharedMemory: number, args: Encoded }
 *   | { library: string, args: Encoded } | { ways: StoredStep[][] }} StoredStep
 */
/**
 * @typedef {object} StoredVariable
 * @property {'argument' | 'weight' | 'result' | 'temporary'} role
 * @property {string} dtype
 * @property {number} length
 * @property {number} [part] which holds a weight's bytes
 */
/**
 * @typedef {object} Description
 * @property {Record<string, string>} metadata
 * @property {string} signature the arguments, as text
 * @property {{ dtype: string, shape: readonly number[] }[]} inputs
 * @property {{ dtype: string, shape: readonly number[] }[]} outputs
 * @property {StoredVariable[]} variables the arguments come first
 * @property {{ name: string, checks?: string[] }[]} kernels each is the built module in the part of its position
 * @property {{ name: string, steps: StoredStep[] }[]} nodes
 * @property {Encoded} result
 */

const MAGIC = Buffer.from('CUDAJSFN');
const FORMAT_VERSION = 1;
const [VERSION_AT, CHECKSUM_AT, LENGTH_AT, DESCRIPTION_AT] = [8, 12, 44, 48];
/** This much is hashed between pauses. */
const CHUNK_BYTES = 2 ** 21;

/** @type {(bytes: Buffer, signal?: AbortSignal) => Promise<Buffer>} */
async function checksumOf(bytes, signal) {
  const hash = require('node:crypto').createHash('sha256');
  for (let at = LENGTH_AT; at < bytes.length; at += CHUNK_BYTES) {
    hash.update(bytes.subarray(at, at + CHUNK_BYTES));
    await pacing.pause(signal);
  }
  return hash.digest();
}

/** @type {(bytes: Buffer, start: number, lengths: number[]) => Buffer[]} */
const partsOf = (bytes, start, lengths) =>
  lengths.map((length) => bytes.subarray(start, (start += length)));

/**
 * @param {Description} description
 * @param {number[]} lengths of the parts
 * @param {(parts: Buffer[]) => Promise<void>} fill
 * @param {AbortSignal} [signal]
 */
async function encodeFunction(description, lengths, fill, signal) {
  const text = Buffer.from(JSON.stringify({ ...description, lengths }));
  const start = DESCRIPTION_AT + text.length;
  const bytes = Buffer.alloc(lengths.reduce((sum, length) => sum + length, start));
  bytes.set(MAGIC);
  bytes.writeUInt32LE(FORMAT_VERSION, VERSION_AT);
  bytes.writeUInt32LE(text.length, LENGTH_AT);
  bytes.set(text, DESCRIPTION_AT);
  await fill(partsOf(bytes, start, lengths));
  bytes.set(await checksumOf(bytes, signal), CHECKSUM_AT);
  return bytes;
}

/** @param {string} problem */
const refusal = (problem) => Object.assign(new RangeError(problem), { code: 'ERR_CUDAJS_FILE' });

/** @type {(bytes: Buffer, signal?: AbortSignal) => Promise<Description & { parts: Buffer[] }>} */
async function decodeFunction(bytes, signal) {
  if (!bytes.subarray(0, MAGIC.length).equals(MAGIC))
    throw refusal("The bytes do not come from a fused function's build()");
  const version = bytes.length < DESCRIPTION_AT ? 0 : bytes.readUInt32LE(VERSION_AT);
  if (version > FORMAT_VERSION && version < 2 ** 16) {
    throw refusal(
      `The built file has format ${version}, and this cudajs reads up to ${FORMAT_VERSION}. Upgrade cudajs`,
    );
  }
  const stated = bytes.subarray(CHECKSUM_AT, LENGTH_AT);
  if (version !== FORMAT_VERSION || !stated.equals(await checksumOf(bytes, signal)))
    throw refusal('The built file is truncated or damaged: its checksum is wrong');
  const start = DESCRIPTION_AT + bytes.readUInt32LE(LENGTH_AT);
  try {
    const { lengths, ...description } = JSON.parse(bytes.toString('utf8', DESCRIPTION_AT, start));
    return { ...description, parts: partsOf(bytes, start, lengths) };
  } catch {
    throw refusal('The built file is damaged: its description is not in the format');
  }
}

exports.decodeFunction = decodeFunction;
exports.encodeFunction = encodeFunction;
