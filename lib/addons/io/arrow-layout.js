'use strict';

// Finds the bytes of a vector of apache-arrow, without that package.

const { DTYPES, check } = require('../../internal');
const { bitAt } = require('./bitmaps');

/** @import { DType } from '../../internal' */
/** @import { Stretch } from './bitmaps' */
/**
 * A chunk. Its `offset` counts only in bitmaps, since slicing has already applied it to other values.
 * @typedef {object} Data
 * @property {number} length
 * @property {number} offset
 * @property {number} nullCount
 * @property {Uint8Array} nullBitmap
 * @property {any} values
 * @property {Data[]} children
 * @property {{ data: Data[] }} [dictionary]
 */

/** The ids that Arrow's format gives its types, and apache-arrow's own for a dictionary. */
const Id = {
  ...{ DICTIONARY: -1, INT: 2, FLOAT: 3, BOOL: 6, DATE: 8 },
  ...{ TIME: 9, TIMESTAMP: 10, FIXED_SIZE_LIST: 16, DURATION: 18 },
};
const FLOATS = [DTYPES.float16, DTYPES.float32, DTYPES.float64];
const DATES = [DTYPES.int32, DTYPES.int64];

/** @type {(type: any) => DType | undefined} */
function elementTypeOf(type) {
  const types = /** @type {Record<string, DType | undefined>} */ (DTYPES);
  if (type.typeId === Id.INT) return types[`${type.isSigned ? '' : 'u'}int${type.bitWidth}`];
  if (type.typeId === Id.FLOAT) return FLOATS[type.precision];
  if (type.typeId === Id.BOOL) return DTYPES.uint8;
  if (type.typeId === Id.DATE) return DATES[type.unit];
  if (type.typeId === Id.TIME) return types[`int${type.bitWidth}`];
  if (type.typeId === Id.TIMESTAMP || type.typeId === Id.DURATION) return DTYPES.int64;
  if (type.typeId === Id.FIXED_SIZE_LIST) return elementTypeOf(type.children[0].type);
  return type.typeId === Id.DICTIONARY ? elementTypeOf(type.indices) : undefined;
}

/** @param {string} what */
const shortError = (what) => new RangeError(`vector has fewer ${what} than its length calls for`);

/** @type {(bits: Uint8Array, data: Data, length: number) => Stretch} */
function stretchOf(bits, { offset }, length) {
  if (length > 0 && !(8 * bits?.length >= offset + length)) throw shortError('bits');
  return { bits, offset, length };
}

/** @type {(data: Data, byteLength: number) => Uint8Array} */
function bytesOf({ values }, byteLength) {
  const bytes = check.hostBytesOf(values, "vector's values") ?? new Uint8Array(0);
  if (bytes.length < byteLength) throw shortError('values');
  return bytes.subarray(0, byteLength);
}

/** @type {(data: Data, length?: number) => Stretch} */
const validityOf = (data, length = data.length) =>
  data.nullCount > 0
    ? stretchOf(data.nullBitmap, data, length)
    : { bits: undefined, offset: 0, length };

/**
 * A mask has one value for each row, so it cannot show a null among a row's other elements.
 * @type {(rows: Stretch, elements: Stretch) => void}
 */
function checkNoNullInside(rows, { bits, offset, length }) {
  if (!bits) return;
  const perRow = length / rows.length;
  for (let row = 0; row < rows.length; row++) {
    if (rows.bits && !bitAt(rows.bits, rows.offset + row)) continue;
    for (let i = row * perRow; i < (row + 1) * perRow; i++) {
      if (bitAt(bits, offset + i)) continue;
      throw new TypeError(
        'vector has a list with a null inside it. Pass vector.getChildAt(0), for a mask of the elements',
      );
    }
  }
}

/**
 * The dictionary that all chunks' codes are positions in. A later chunk may have added to it.
 * @param {Data[]} chunks
 */
function dictionaryOf(chunks) {
  const all = chunks.flatMap(({ length, dictionary }) =>
    dictionary && (length > 0 || chunks.length === 1) ? [dictionary] : [],
  );
  const longest = all.reduce((a, b) => (b.data.length > a.data.length ? b : a), all[0]);
  if (all.every(({ data }) => data.every((part, i) => part === longest.data[i]))) return longest;
  throw new TypeError(
    "vector's chunks have different dictionaries, so their codes do not agree. Pass one chunk at a time",
  );
}

/** @param {unknown} vector */
function layoutOf(vector) {
  if (!check.isArrowVector(vector))
    throw check.typeError('vector', 'an Arrow vector, such as table.getChild(name) gives', vector);
  const type = elementTypeOf(vector.type);
  if (!type) {
    throw new TypeError(
      `vector must hold numbers, booleans, times, dictionary codes or fixed-size lists, but holds ${vector.type}`,
    );
  }
  /** @type {Data[]} */
  let chunks = vector.data;
  let arrowType = vector.type;
  const validity = chunks.map((data) => validityOf(data));
  const shape = [validity.reduce((sum, { length }) => sum + length, 0)];
  let counts = validity.map(({ length }) => length);
  for (; arrowType.typeId === Id.FIXED_SIZE_LIST; arrowType = arrowType.children[0].type) {
    const { listSize } = arrowType;
    shape.push(listSize);
    counts = counts.map((count) => count * listSize);
    chunks = chunks.map(({ children }) => children[0]);
    chunks.forEach((data, i) => checkNoNullInside(validity[i], validityOf(data, counts[i])));
  }

  const isBool = arrowType.typeId === Id.BOOL;
  return {
    type,
    shape,
    validity,
    bits: isBool ? chunks.map((data, i) => stretchOf(data.values, data, counts[i])) : undefined,
    parts: isBool ? [] : chunks.map((data, i) => bytesOf(data, counts[i] * type.bytes)),
    dictionary: arrowType.typeId === Id.DICTIONARY ? dictionaryOf(chunks) : undefined,
  };
}

exports.layoutOf = layoutOf;
