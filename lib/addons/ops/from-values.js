'use strict';

// Makes tensors of values that are on the host.

const { isTypedArray } = require('node:util').types;
const cuda = require('../..');
const { DTYPES, check, checkDevice, checkType } = require('../../internal');
const { MAX_RANK } = require('./constants');
const { Layout } = require('./layout');
const { canHold, checkScalar } = require('./operators/checks');
const { same } = require('./planning/call');
const { operator } = require('./planning/operator');
const { shapeFor, show, sizeOf } = require('./shapes');
const { Tensor, findOperand, tensorOver } = require('./tensor');

const { checkBoolean, checkOptions, typeError } = check;

/** @import { DType } from '../../internal' */

/** @type {(value: unknown) => value is ArrayLike<unknown>} */
const isList = (value) => Array.isArray(value) || isTypedArray(value);

/** @param {unknown} array */
const typeOfHostArray = (array) => Object.values(DTYPES).find((type) => type.asStored(array));

/** @type {(type: DType) => any} */
const classOf = ({ name }) =>
  Object.entries(cuda).find(([key]) => key.toLowerCase() === `${name}buffer`)?.[1];

/**
 * The shape that the first element at each depth gives, and the innermost lists, which must agree.
 * @param {unknown} values
 */
function rowsOf(values) {
  const shape = /** @type {number[]} */ ([]);
  for (let first = values; isList(first); first = first[0]) {
    if (shape.push(first.length) > MAX_RANK)
      throw new RangeError(`values must be nested at most ${MAX_RANK} deep`);
  }
  if (sizeOf(shape) >= 2 ** 32)
    throw new RangeError(`values must have fewer than 2^32 elements, but has ${show(shape)}`);
  /** @type {{ row: ArrayLike<unknown>, path: string }[]} */
  const rows = [];
  /** @type {(list: unknown, depth: number, path: string) => void} */
  function visit(list, depth, path) {
    if (!isList(list)) throw typeError(path, `an array of ${shape[depth]}, like the first`, list);
    if (list.length !== shape[depth])
      throw new RangeError(
        `${path} must have ${shape[depth]} elements, like the first, but has ${list.length}`,
      );
    if (depth === shape.length - 1) rows.push({ row: list, path });
    else for (let i = 0; i < list.length; i++) visit(list[i], depth + 1, `${path}[${i}]`);
  }
  if (shape.length > 0) visit(values, 0, 'values');
  else rows.push({ row: [values], path: '' });
  return { shape, rows };
}

/** @type {Record<string, DType | undefined>} */
const DEFAULT_TYPES = { number: DTYPES.float32, bigint: DTYPES.int64, boolean: DTYPES.uint8 };

/** @type {(value: number | bigint, type: DType, isChosen: boolean) => number | bigint} */
function toElement(value, type, isChosen) {
  const number = Number(value);
  // An id or a time would silently become its neighbour.
  if (
    !isChosen &&
    type === DTYPES.float32 &&
    Number.isSafeInteger(number) &&
    Math.fround(number) !== number
  )
    throw new RangeError(
      `The default type, float32, cannot hold ${value}. Give a type, such as 'float64' or 'int64'`,
    );
  return type.isBigInt ? BigInt(value) : number;
}

/** @type {(values: unknown, chosen: DType | undefined) => { shape: number[], type: DType, flat: unknown }} */
function flatten(values, chosen) {
  const own = typeOfHostArray(values);
  const { shape, rows } = rowsOf(values);
  if (own && own === (chosen ?? own)) return { shape, type: own, flat: values };
  const first = rows[0]?.row;
  const type =
    chosen ?? typeOfHostArray(first) ?? DEFAULT_TYPES[typeof first?.[0]] ?? DTYPES.float32;
  // Numbers reach the 16-bit floats with one rounding.
  const flat = new (type.codec ? Float64Array : type.TypedArray)(sizeOf(shape));
  let at = 0;
  for (const { row, path } of rows) {
    for (let i = 0; i < row.length; i++) {
      const value = typeof row[i] === 'boolean' ? Number(row[i]) : row[i];
      if (typeof value !== 'number' && typeof value !== 'bigint') {
        const expected = path
          ? 'a number, a bigint or a boolean'
          : 'a number, nested arrays, a typed array or a tensor';
        throw typeError(path ? `${path}[${i}]` : 'values', expected, value);
      }
      if (!canHold(type, value)) checkScalar(value, type, path ? `${path}[${i}]` : 'values');
      flat[at++] = toElement(value, type, chosen !== undefined);
    }
  }
  return { shape, type, flat };
}

/** @type {(values: unknown, device: unknown) => void} */
function checkStays(values, device) {
  const own = findOperand(values)?.contents.device;
  if (device !== undefined && checkDevice(device) !== own)
    throw new RangeError(
      `values is on device ${own}. To move it, use its array's slice({ device })`,
    );
}

/**
 * @param {unknown} values
 * @param {unknown} [options]
 */
function tensor(values, options) {
  const { type: given, shape: wanted, device } = checkOptions(options, ['type', 'shape', 'device']);
  const chosen = given === undefined ? undefined : checkType(given);
  const state = findOperand(values);
  if (state) {
    checkStays(values, device);
    return castAs(values, (chosen ?? state.contents.type).name, wanted ?? state.layout.shape);
  }
  const { shape, type, flat } = flatten(values, chosen);
  const layout = new Layout(shapeFor(wanted ?? shape, sizeOf(shape), shape));
  return tensorOver(new (classOf(type))(flat, { device }), layout, true);
}

/**
 * @param {unknown} values
 * @param {unknown} [options]
 */
function asarray(values, options) {
  const { type, copy, device } = checkOptions(options, ['type', 'copy', 'device']);
  const state = findOperand(values);
  const fits = state && (type === undefined || checkType(type) === state.contents.type);
  if (copy !== undefined && !checkBoolean('copy', copy) && !fits)
    throw new RangeError('copy is false, but values is not yet a tensor of that type');
  if (!fits || copy) return tensor(values, { type, device });
  checkStays(values, device);
  return values instanceof Tensor ? values : state.contents.viewWith(state.layout);
}

const castAs = operator({
  arity: 3,
  build: (call, x, type, shape) =>
    call.map(same(x), checkType(type)).reshape(shapeFor(shape, x.length, x.shape)),
});

exports.asarray = asarray;
exports.tensor = tensor;
