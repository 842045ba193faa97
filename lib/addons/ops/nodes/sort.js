'use strict';

// Sorts the rows of a matrix, or finds the first few of each, by kernels/sort.cu and select.cu.

const { DTYPES } = require('../../../internal');
const { BLOCK, RADIX_ROUNDS, SHORT_TILE } = require('../constants');
const { powerOfTwoFrom } = require('../shapes');
const { bitsName, cName } = require('../types');
const { storeInto } = require('./map');

/** @import { DType } from '../../../internal' */
/** @import { Program } from '../planning/program' */
/** @import { Region } from '../planning/region' */
/** @typedef {{ values?: Region, positions?: Region }} Sorted both are contiguous, as the rows are */

const RADIX_TILE = RADIX_ROUNDS * BLOCK;
/** Each thread of a block looks after one digit. */
const DIGITS = BLOCK;
/** A tally has two flags above its count. */
const MAX_NARROW_TALLY = 2 ** 30 - 1;
const BLOCKS_PER_PROCESSOR = 4;
/** The most that selection keeps. With more, or in a shorter row, sorting is as quick. */
const [MAX_SELECTED, LEAST_SELECTED_FROM] = [SHORT_TILE / 4, 2 * BLOCK];
/** The elements of a row that one block of a selection takes. */
const [LEAST_SHARE, MAX_SHARE] = [2 ** 14, 2 ** 31];

/**
 * The Order of kernels/order.cuh.
 * @param {DType} type
 * @param {boolean} descending
 */
function orderOf(type, descending) {
  const sign = type.isUnsigned ? 0n : 1n << BigInt(8 * type.bytes - 1);
  const infinity = new Uint8Array(8);
  if (type.isFloat) infinity.set(new Uint8Array(type.encodeOne(Infinity).buffer));
  return [sign, new BigInt64Array(infinity.buffer)[0], descending ? -1n : 0n];
}

/** @type {(program: Program, x: Region, descending: boolean, results: Sorted) => void} */
function sortByDigits(program, x, descending, { values, positions }) {
  const [[rows, length], { type }] = [x.shape, x];
  const [item, order, passes] = [bitsName(type), orderOf(type, descending), type.bytes];
  const place = length <= MAX_NARROW_TALLY ? DTYPES.uint32 : DTYPES.uint64;
  const tiles = Math.ceil(length / RADIX_TILE);
  const [totalCount, boardSize] = [rows * passes * DIGITS, (1 + rows * tiles) * DIGITS];
  const totals = storeInto(program, program.allocate([totalCount + passes * boardSize], place), 0);
  const wanted = (BLOCKS_PER_PROCESSOR * program.properties.multiProcessorCount) / rows;
  const grid = [rows, Math.min(Math.ceil(wanted), tiles)];
  program.launch('sort', `count_digits<${item}, ${cName(place)}>`, { grid }, [
    length,
    order,
    totals,
    x,
  ]);

  let from = /** @type {(Region | undefined)[]} */ ([x, undefined]);
  for (let pass = 0; pass < passes; pass++) {
    const to =
      pass === passes - 1
        ? [values, positions]
        : [program.allocate(x.shape, type), positions && program.allocate(x.shape, place)];
    const board = totals.with([boardSize], [1], totalCount + pass * boardSize);
    const instance = `scatter_digits<${item}, ${cName(place)}, ${positions !== undefined}>`;
    program.launch('sort', instance, { grid: rows * tiles }, [
      length,
      tiles,
      pass,
      order,
      totals,
      board,
      ...to,
      ...from,
    ]);
    from = to;
  }
}

/** @type {typeof sortByDigits} */
function sortRows(program, x, descending, results) {
  const [rows, length] = x.shape;
  if (length > SHORT_TILE) return sortByDigits(program, x, descending, results);
  const padded = powerOfTwoFrom(length);
  const grid = Math.ceil((rows * padded) / SHORT_TILE);
  program.launch('sort', `sort_short<${bitsName(x.type)}>`, { grid }, [
    ...[rows, length, padded, orderOf(x.type, descending), results.values, results.positions, x],
  ]);
}

/** @type {(length: number, k: number) => boolean} */
const isWorthSelecting = (length, k) =>
  k <= MAX_SELECTED && length >= Math.max(LEAST_SELECTED_FROM, 4 * k);

/**
 * @param {Program} program
 * @param {Region} x
 * @param {boolean} descending
 * @param {Region[]} results the first values of each row, and their positions
 */
function selectFirst(program, x, descending, results) {
  const [[rows, length], k] = [x.shape, results[0].length / x.shape[0]];
  const wanted = (BLOCKS_PER_PROCESSOR * program.properties.multiProcessorCount) / rows;
  // One block has to choose among the results of all the shares.
  const useful = Math.min(length / LEAST_SHARE, Math.sqrt((4 * length) / k));
  const shares = Math.max(Math.floor(Math.min(wanted, useful)), Math.ceil(length / MAX_SHARE));
  /** @type {(count: number, parts: number, to: Region[], from: (Region | null)[]) => void} */
  const select = (count, parts, to, from) =>
    program.launch('select', `select_first<${bitsName(x.type)}>`, { grid: rows * parts }, [
      ...[count, parts, k, orderOf(x.type, descending), ...to, ...from],
    ]);
  if (shares === 1) return select(length, 1, results, [x, null]);
  const candidates = results.map(({ type }) => program.allocate([rows, shares * k], type));
  select(length, shares, candidates, [x, null]);
  select(shares * k, 1, results, candidates);
}

exports.isWorthSelecting = isWorthSelecting;
exports.selectFirst = selectFirst;
exports.sortRows = sortRows;
