'use strict';

// A .npy file has a magic string, a version, a header's length, the header and then the elements. The
// header is the text of a Python dictionary.

const { DTYPES } = require('../../internal');
const { readBytes } = require('./files');
const { Refusal, quote, refusalsOf } = require('./refusals');
const { checkRank, sizeOf } = require('./tensors');

/** @import { DType } from '../../internal' */
/** @import { Input } from './files' */
/** @import { Shape } from './tensors' */

const { cutShort, damaged, longHeader, otherFormat } = refusalsOf('.npy');

const MAGIC = '\x93NUMPY';
const MAX_HEADER_BYTES = 2 ** 16;
/** Enough to tell what else a file may be. */
const START_BYTES = 256;
const ALIGNMENT = 64;

/** @type {Map<string, DType>} */
const TYPES = new Map([
  ...Object.values(DTYPES)
    .filter(({ name }) => /^(u?int|float)\d+$/.test(name))
    .map((type) => /** @type {const} */ ([type.name[0] + type.bytes, type])),
  ['b1', DTYPES.uint8],
  ['c8', DTYPES.float32],
  ['c16', DTYPES.float64],
]);
/** @type {[RegExp, string][]} */
const OTHER_TYPES = [
  [/^O/, 'Python objects, which are pickled. Save an array of numbers'],
  [/^[SUa]\d/, 'strings. Save an array of numbers'],
  [/^[Mm]8/, "datetime64 or timedelta64 values. Save the array's view('int64')"],
  [/^(f12|f16|c24|c32)$/, 'long doubles. Save them as float64'],
  [/^(V\d|f1$)/, 'raw bytes, as NumPy saves bfloat16 and float8. Use safetensors for bfloat16'],
];

const FIELD = /\s*(['"])(\w+)\1\s*:\s*('[^']*'|"[^"]*"|\w+|\([^()]*\))\s*(?:,|$)/y;
const STRUCTURED = /['"]descr['"]\s*:\s*[[{]/;

/** @param {string} header */
function parseFields(header) {
  if (STRUCTURED.test(header))
    throw new Refusal('holds a structured dtype. Save each of its fields as an array');
  const text = header.trim();
  const unreadable = () => damaged(`its header ${quote(text)} is not a dictionary as NumPy writes`);
  if (!text.startsWith('{') || !text.endsWith('}')) throw unreadable();
  const body = text.slice(1, -1).trim();
  /** @type {Map<string, string>} */
  const fields = new Map();
  for (FIELD.lastIndex = 0; FIELD.lastIndex < body.length;) {
    const [, , key, value] = FIELD.exec(body) ?? [];
    if (!key || fields.has(key)) throw unreadable();
    fields.set(key, value);
  }
  const [descr, order, shape] = ['descr', 'fortran_order', 'shape'].map((key) => fields.get(key));
  if (!descr || !order || !shape || fields.size > 3)
    throw damaged(`its header ${quote(text)} must have just descr, fortran_order and shape`);
  return { descr, order, shape };
}

/** @param {string} descr with its quotes */
function parseType(descr) {
  const [, byteOrder, code = ''] = /^['"]([<>|=]?)([^]*).$/.exec(descr) ?? [];
  const type = TYPES.get(code);
  if (type) return { type, isBigEndian: byteOrder === '>', isComplex: code.startsWith('c') };
  const other = OTHER_TYPES.find(([pattern]) => pattern.test(code));
  if (other)
    throw new Refusal(`has the dtype ${quote(byteOrder + code)}, and so holds ${other[1]}`);
  throw damaged(`its dtype ${quote(descr)} is not one of NumPy's`);
}

/** @param {string} tuple */
function parseShape(tuple) {
  const items = tuple.slice(1, -1).split(',');
  if (items.at(-1)?.trim() === '') items.pop();
  // Python 2 wrote an L after a long integer.
  const shape = items.map((item) => Number(/^(\d+)L?$/.exec(item.trim())?.[1]));
  if (!tuple.startsWith('(') || !shape.every(Number.isSafeInteger))
    throw damaged(`its shape ${quote(tuple)} is not a tuple of sizes`);
  return shape;
}

/**
 * @param {Input} input
 * @returns {Promise<import('./load').Entry>}
 */
async function readHeader(input) {
  const { size } = input;
  const start = await readBytes(input, 0, START_BYTES);
  if (size === 0 || !MAGIC.startsWith(start.toString('latin1', 0, MAGIC.length)))
    throw otherFormat(start);
  const [major, minor] = start.subarray(MAGIC.length);
  const lengthBytes = major > 1 ? 4 : 2;
  const begin = MAGIC.length + 2 + lengthBytes;
  if (size < begin) throw cutShort(size, "header's length", begin);
  if (major < 1 || major > 3 || minor !== 0)
    throw new Refusal(`is a .npy file of version ${major}.${minor}, and only 1.0 to 3.0 are known`);
  const length = start.readUIntLE(begin - lengthBytes, lengthBytes);
  const position = begin + length;
  if (length > MAX_HEADER_BYTES) throw longHeader(length, MAX_HEADER_BYTES);
  if (size < position) throw cutShort(size, 'header', position);

  // Version 3 differs from 2 only in the encoding of a structured dtype's names.
  const fields = parseFields((await readBytes(input, begin, length)).toString('latin1'));
  const { type, isBigEndian, isComplex } = parseType(fields.descr);
  if (fields.order !== 'True' && fields.order !== 'False')
    throw damaged(`its fortran_order ${quote(fields.order)} is neither True nor False`);
  const sizes = parseShape(fields.shape);
  const shape = isComplex ? [...sizes, 2] : sizes;
  checkRank(isComplex ? 'complex numbers, which make a tensor' : 'an array', shape);

  const end = position + sizeOf(shape) * type.bytes;
  if (size < end) throw cutShort(size, `array of shape (${sizes.join(', ')})`, end);
  if (size > end)
    throw new Refusal(`has ${size - end} bytes after its array. It is damaged, or holds several`);
  const order = isComplex ? [sizes.length, ...sizes.keys()] : [...sizes.keys()];
  return { type, shape, position, isBigEndian, order: fields.order === 'True' ? order : undefined };
}

/** @type {(type: DType, shape: Shape) => Buffer} all that comes before the elements, in version 1 */
function formatHeader(type, shape) {
  if (type === DTYPES.bfloat16) {
    throw new TypeError(
      'tensor must not hold bfloat16, which NumPy lacks. Cast it to float32, or use writeSafetensors()',
    );
  }
  const descr = `${type.bytes > 1 ? '<' : '|'}${type.name[0]}${type.bytes}`;
  const tuple = `(${shape.join(', ')}${shape.length === 1 ? ',' : ''})`;
  const text = `${MAGIC}\x01\0\0\0{'descr': '${descr}', 'fortran_order': False, 'shape': ${tuple}, }`;
  const length = Math.ceil((text.length + 1) / ALIGNMENT) * ALIGNMENT;
  const header = Buffer.from(`${text.padEnd(length - 1)}\n`, 'latin1');
  header.writeUInt16LE(length - MAGIC.length - 4, MAGIC.length + 2);
  return header;
}

exports.formatHeader = formatHeader;
exports.readHeader = readHeader;
