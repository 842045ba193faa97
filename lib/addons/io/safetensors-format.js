'use strict';

// A safetensors file has a header's length, that much JSON, and then the tensors' elements, with no gap.

const { isUtf8 } = require('node:buffer');
const { DTYPES, check } = require('../../internal');
const { readBytes } = require('./files');
const { Refusal, quote, refusalsOf } = require('./refusals');
const { checkRank, sizeOf } = require('./tensors');

/** @import { DType } from '../../internal' */
/** @import { Tensor } from '../ops' */
/** @import { Input } from './files' */
/** @typedef {{ name: string, dtype: string, shape: number[], begin: number, end: number }} Listing */

const { isPlainObject, nestsDeeperThan } = check;
const { cutShort, damaged, longHeader, otherFormat } = refusalsOf('safetensors');

const METADATA = '__metadata__';
const LENGTH_BYTES = 8;
/** Room for over 100,000 tensors. The header is parsed in one go, which holds up the event loop. */
const MAX_HEADER_BYTES = 2 ** 24;
const MAX_DEPTH = 16;
/** Enough to tell what else a file may be. */
const START_BYTES = 256;

/** @param {DType} type */
const nameOf = ({ name, bytes }) =>
  (name === 'bfloat16' ? 'BF' : name[0].toUpperCase()) + 8 * bytes;

/** @type {Map<string, DType>} */
const TYPES = new Map([
  ...Object.values(DTYPES).map((type) => /** @type {const} */ ([nameOf(type), type])),
  ['U8', DTYPES.uint8],
  ['BOOL', DTYPES.uint8],
  ['C64', DTYPES.float32],
]);

/**
 * @param {unknown} list
 * @returns {list is number[]}
 */
const areSizes = (list) =>
  Array.isArray(list) && list.every((size) => Number.isSafeInteger(size) && size >= 0);

/** @param {Buffer} bytes */
function parseJson(bytes) {
  if (!isUtf8(bytes)) throw damaged('its header is not UTF-8');
  const text = bytes.toString();
  if (nestsDeeperThan(text, MAX_DEPTH))
    throw damaged(`its header is nested more than ${MAX_DEPTH} deep`);
  try {
    return JSON.parse(text);
  } catch (error) {
    throw damaged(`its header is not JSON (${Object(error).message})`);
  }
}

/** @type {(name: string, fields: unknown) => Listing} */
function parseListing(name, fields) {
  /** @type {(key: string, value: unknown) => Refusal} */
  const wrong = (key, value) => damaged(`${quote(name)} has ${quote(value)} as its ${key}`);
  if (!isPlainObject(fields)) throw wrong('description', fields);
  const { dtype, shape, data_offsets: offsets } = fields;
  if (typeof dtype !== 'string') throw wrong('dtype', dtype);
  if (!areSizes(shape)) throw wrong('shape', shape);
  if (!areSizes(offsets) || offsets.length !== 2 || offsets[0] > offsets[1])
    throw wrong('data_offsets', offsets);
  return { name, dtype, shape, begin: offsets[0], end: offsets[1] };
}

/**
 * Checks that the tensors fill the rest of the file, as the format demands.
 * @type {(listings: Listing[], position: number, size: number) => void}
 */
function checkCoverage(listings, position, size) {
  let reached = 0;
  for (const { name, begin, end } of listings.toSorted(
    (a, b) => a.begin - b.begin || a.end - b.end,
  )) {
    if (begin < reached) throw damaged(`${quote(name)} overlaps the tensor before it`);
    if (begin > reached) throw damaged(`${begin - reached} bytes before ${quote(name)} are unused`);
    reached = end;
  }
  const end = position + reached;
  if (size < end) throw cutShort(size, 'last tensor', end);
  if (size > end) throw damaged(`it has ${size - end} bytes after its last tensor`);
}

/**
 * @param {Input} input
 * @returns {Promise<{ listings: Listing[], metadata: Record<string, string>, position: number }>}
 *   `position` is where the elements begin
 */
async function readHeader(input) {
  const { size } = input;
  const start = await readBytes(input, 0, START_BYTES);
  if (size > 0 && size <= LENGTH_BYTES) throw cutShort(size, 'shortest header', LENGTH_BYTES + 2);
  // The format has no magic string, but no other starts with so small a number and then a brace.
  if (!/^[^]{4}\0{4}\s*\{/.test(start.toString('latin1'))) throw otherFormat(start);
  const length = start.readUInt32LE(0);
  const position = LENGTH_BYTES + length;
  if (length > MAX_HEADER_BYTES) throw longHeader(length, MAX_HEADER_BYTES);
  if (size < position) throw cutShort(size, 'header', position);

  const header = parseJson(await readBytes(input, LENGTH_BYTES, length));
  const metadata = header[METADATA] ?? {};
  if (!isPlainObject(metadata) || Object.values(metadata).some((text) => typeof text !== 'string'))
    throw damaged(`its ${METADATA} must hold only strings, but is ${quote(metadata)}`);
  const listings = Object.keys(header)
    .filter((name) => name !== METADATA)
    .map((name) => parseListing(name, header[name]));
  checkCoverage(listings, position, size);
  return { listings, metadata: /** @type {Record<string, string>} */ (metadata), position };
}

/**
 * Only the tensors that are read need to have a type that we know.
 * @type {(listing: Listing, position: number) => import('./load').Entry}
 */
function entryOf({ name, dtype, shape: sizes, begin, end }, position) {
  const type = TYPES.get(dtype);
  if (!type) {
    throw new Refusal(
      `holds ${quote(name)} as ${quote(dtype)}, which no tensor can have. Convert it, or list the others in { names }`,
    );
  }
  const shape = dtype === 'C64' ? [...sizes, 2] : sizes;
  checkRank(`the tensor ${quote(name)}`, shape);
  const needed = sizeOf(shape) * type.bytes;
  if (needed !== end - begin) {
    throw damaged(
      `${quote(name)} has ${end - begin} bytes, but ${dtype} ${quote(sizes)} takes ${needed}`,
    );
  }
  return { type, shape, position: position + begin };
}

/**
 * All that comes before the elements.
 * @param {[name: string, tensor: Tensor][]} tensors in the file's order
 * @param {[string, unknown][]} metadata
 */
function formatHeader(tensors, metadata) {
  /** @type {Record<string, unknown>} */
  const fields = Object.create(null);
  if (metadata.length > 0) fields[METADATA] = Object.fromEntries(metadata);
  let end = 0;
  for (const [name, { dtype, shape, length }] of tensors) {
    const type = DTYPES[dtype];
    fields[name] = {
      dtype: nameOf(type),
      shape,
      data_offsets: [end, (end += length * type.bytes)],
    };
  }
  const json = JSON.stringify(fields);
  // Spaces align the elements.
  const length = Math.ceil(Buffer.byteLength(json) / LENGTH_BYTES) * LENGTH_BYTES;
  if (length > MAX_HEADER_BYTES)
    throw check.rangeError('The header', `at most ${MAX_HEADER_BYTES} bytes long`, length);
  const header = Buffer.alloc(LENGTH_BYTES + length, ' ');
  header.writeBigUInt64LE(BigInt(length));
  header.write(json, LENGTH_BYTES);
  return header;
}

exports.METADATA = METADATA;
exports.entryOf = entryOf;
exports.formatHeader = formatHeader;
exports.readHeader = readHeader;
