'use strict';

// Running sums and sorts, which work along one axis.

const { DTYPES, check } = require('../../internal');
const { blocksFor, operate } = require('./call');
const { BLOCK, RADIX_ROUNDS, SCAN_RUN, SHORT_TILE } = require('./constants');
const { contiguous, copyInto, deliver } = require('./map');
const { int64s, pointerTo } = require('./parameters');
const { around, checkAxis } = require('./shapes');
const { checkTensor, typeOf } = require('./tensor');
const { bitsName, cName, summed, widened } = require('./types');

const { checkBoolean, checkInteger, checkOptions } = check;

/** @import { DType } from '../../internal' */
/** @import { Call } from './call' */
/** @import { Tensor } from './tensor' */

const SCAN_TILE = SCAN_RUN * BLOCK;
const RADIX_TILE = RADIX_ROUNDS * BLOCK;
/** Each thread of a block looks after one digit. */
const DIGITS = BLOCK;
/** A thread sums a whole line if it is this short, or if there are enough lines side by side. */
const [SHORT_LINE, MANY_LINES] = [64, 4096];

/** @type {(tensor: Tensor, axis: number) => Tensor} */
const withLast = (tensor, axis) =>
  tensor.transpose([...[...tensor.shape.keys()].filter((each) => each !== axis), axis]);

/**
 * @param {Call} call
 * @param {Tensor} x contiguous, as is `out`
 * @param {Tensor} out
 */
function scanRows(call, x, out) {
  const [rows, length] = around(x.shape, x.shape.length - 1);
  const type = widened(typeOf(out));
  const tiles = Math.ceil(length / SCAN_TILE);
  const instance = `scan_tiles<${[type, typeOf(out), typeOf(x)].map(cName).join(', ')}>`;
  let before;
  if (tiles > 1) {
    const sums = call.allocate([rows, tiles], type);
    call.launch('scan', instance, rows * tiles, [length, tiles, null, x.array, sums.array]);
    before = scanRows(call, sums, call.allocate(sums.shape, type));
  }
  call.launch('scan', instance, rows * tiles, [
    length,
    tiles,
    out.array,
    x.array,
    pointerTo(before),
  ]);
  return out;
}

/** @type {(x: unknown, options?: unknown) => Tensor} */
function cumsum(given, options) {
  const tensor = checkTensor('x', given);
  return operate(tensor, options, ['axis'], (call, { axis: chosen }) => {
    const x = chosen === undefined ? contiguous(call, tensor).reshape([tensor.length]) : tensor;
    const axis = checkAxis(chosen ?? 0, x.shape);
    const [outer, length, inner] = around(x.shape, axis);
    const out = call.target(x.shape, summed(typeOf(x)));
    if (length > SHORT_LINE && (inner === 1 || outer * inner < MANY_LINES)) {
      deliver(call, withLast(out, axis), [x], (result) =>
        scanRows(call, contiguous(call, withLast(x, axis)), result),
      );
      return out;
    }
    const instance = `scan_serial<${[widened(typeOf(out)), typeOf(out), typeOf(x)].map(cName).join(', ')}>`;
    return deliver(call, out, [x], ({ array }) =>
      call.launch('scan', instance, blocksFor(outer * inner), [
        outer * inner,
        length,
        inner,
        array,
        contiguous(call, x).array,
      ]),
    );
  });
}

/**
 * The Order of kernels/sort.cu.
 * @param {DType} type
 * @param {boolean} descending
 */
function orderOf(type, descending) {
  const sign = type.isUnsigned ? 0n : 1n << BigInt(8 * type.bytes - 1);
  const infinity = new Uint8Array(8);
  if (type.isFloat) infinity.set(new Uint8Array(type.encodeOne(Infinity).buffer));
  return int64s([sign, new BigInt64Array(infinity.buffer)[0], descending ? -1n : 0n]);
}

/**
 * Sorts along the last axis. All three tensors are contiguous.
 * @param {Call} call
 * @param {Tensor} x
 * @param {boolean} descending
 * @param {{ values?: Tensor, positions?: Tensor }} results
 */
function sortRows(call, x, descending, { values, positions }) {
  const [rows, length] = around(x.shape, x.shape.length - 1);
  const type = typeOf(x);
  const [bits, order] = [bitsName(type), orderOf(type, descending)];
  if (x.length === 0) return;
  if (length <= SHORT_TILE) {
    const padded = 2 ** Math.ceil(Math.log2(length));
    const blocks = Math.ceil((rows * padded) / SHORT_TILE);
    call.launch('sort', `sort_short<${bits}>`, blocks, [
      rows,
      length,
      padded,
      order,
      ...[values, positions, x].map(pointerTo),
    ]);
    return;
  }
  const tiles = Math.ceil(length / RADIX_TILE);
  const [counts, ends] = [DTYPES.uint32, DTYPES.uint64].map((each) =>
    call.allocate([rows, DIGITS * tiles], each),
  );
  const place = length <= 2 ** 32 ? DTYPES.uint32 : DTYPES.uint64;
  // The passes take turns with two sets of arrays, and the last writes the first set.
  const sets = [[values ?? call.allocate(x.shape, type), positions]];
  if (type.bytes > 1)
    sets.push([call.allocate(x.shape, type), positions && call.allocate(x.shape, place)]);
  /** @type {(Tensor | undefined)[]} */
  let from = [x, undefined];
  for (let pass = 0; pass < type.bytes; pass++) {
    const left = type.bytes - 1 - pass;
    const to = left > 0 ? sets[left % 2] : [values, positions];
    const common = [length, tiles, 8 * pass, order];
    call.launch('sort', `count_digits<${bits}>`, rows * tiles, [
      ...common,
      counts.array,
      pointerTo(from[0]),
    ]);
    scanRows(call, counts, ends);
    call.launch('sort', `scatter_digits<${bits}, ${cName(place)}>`, rows * tiles, [
      ...common,
      ...[ends, ...to, ...from].map(pointerTo),
    ]);
    from = to;
  }
}

/** @type {(wanted: 'values' | 'positions') => (x: unknown, options?: unknown) => Tensor} */
const sorting = (wanted) => (given, options) => {
  const x = checkTensor('x', given);
  return operate(
    x,
    options,
    ['axis', 'descending'],
    (call, { axis: chosen = -1, descending = false }) => {
      const [axis, isDown] = [checkAxis(chosen, x.shape), checkBoolean('descending', descending)];
      const out = call.target(x.shape, wanted === 'values' ? typeOf(x) : DTYPES.int64);
      deliver(call, withLast(out, axis), [x], (result) =>
        sortRows(call, contiguous(call, withLast(x, axis)), isDown, { [wanted]: result }),
      );
      return out;
    },
  );
};

/** @type {(x: unknown, k: unknown, options?: unknown) => { values: Tensor, indices: Tensor }} */
function topk(given, k, options) {
  const x = checkTensor('x', given);
  return operate(
    x,
    options,
    ['axis', 'largest'],
    (call, { axis: chosen = -1, largest = true, out }) => {
      const axis = checkAxis(chosen, x.shape);
      const shape = x.shape.with(axis, checkInteger('k', k, 0, x.shape[axis]));
      const targets = checkOptions(out, ['values', 'indices'], 'out');
      const values = call.targetFrom(targets.values, shape, typeOf(x));
      const indices = call.targetFrom(targets.indices, shape, DTYPES.int64);

      const rows = contiguous(call, withLast(x, axis));
      const sorted = {
        values: call.allocate(rows.shape, typeOf(x)),
        positions: call.allocate(rows.shape, DTYPES.int64),
      };
      sortRows(call, rows, checkBoolean('largest', largest), sorted);
      const first = rows.shape.map(() => [0]).with(-1, [0, shape[axis]]);
      copyInto(call, sorted.values.slice(...first), withLast(values, axis));
      copyInto(call, sorted.positions.slice(...first), withLast(indices, axis));
      return { values, indices };
    },
  );
}

exports.cumsum = cumsum;
exports.sorting = sorting;
exports.topk = topk;
