'use strict';

// Looks values up in a sorted line, by the kernel in kernels/search.cu.

const { DTYPES, check } = require('../../../internal');
const { LOOKUP_ROUNDS } = require('../constants');
const { sortRows } = require('../nodes/sort');
const { apply } = require('../planning/expression');
const { operator } = require('../planning/operator');
const { blocksFor } = require('../planning/program');
const { Region } = require('../planning/region');
const { isSameShape, show } = require('../shapes');
const { cName, promoted, widened } = require('../types');
const { checkOperand, conversionTo, typeFor } = require('./arithmetic');
const { checkFlag, checkIntegers, checkTensor } = require('./checks');
const { takeAlong } = require('./indexing');

const { checkChoice } = check;

/** @import { DType } from '../../../internal' */
/** @import { Call } from '../planning/call' */

/** @type {(call: Call, sorted: Region, values: Region, wanted: string, type: DType) => Region} */
function searchIn(call, sorted, values, wanted, type) {
  const types = [widened(promoted(sorted.type, values.type)), type, sorted.type, values.type];
  return call.compute(
    'search',
    [call.contiguous(sorted), call.contiguous(values)],
    [[values.shape, type]],
    (program, [out], inputs) =>
      program.launch(
        'search',
        `search<${wanted}, ${types.map(cName).join(', ')}>`,
        { grid: blocksFor(out.length / LOOKUP_ROUNDS) },
        [out.length, sorted.length, out, ...inputs],
      ),
  )[0];
}

/**
 * Reads two operands, of which one may be a scalar.
 * @type {(call: Call, given: Record<string, unknown>) => Region[]}
 */
function tensorsOf(call, given) {
  const operands = Object.entries(given).map(([name, value]) => checkOperand(name, value, 'any'));
  const type = typeFor(operands, 'test');
  return operands.map((operand) =>
    operand instanceof Region
      ? operand
      : call.full(call.scalar(operand, conversionTo(type, 'test')), [], type),
  );
}

const searchsorted = operator({
  arity: 2,
  options: ['side', 'sorter'],
  varying: [1],
  build(call, given, givenValues) {
    const [line, values] = tensorsOf(call, {
      sorted: checkTensor('sorted', given),
      values: givenValues,
    });
    if (line.shape.length !== 1)
      throw new RangeError(`sorted must have one axis, but is ${show(line.shape)}`);
    const { side = 'left', sorter } = call.options;
    const wanted = checkChoice('side', side, { left: 'LEFT', right: 'RIGHT' });
    const order = sorter === undefined ? undefined : checkIntegers('sorter', sorter);
    if (order && !isSameShape(order.shape, line.shape))
      throw new RangeError(`sorter must be ${show(line.shape)}, but is ${show(order.shape)}`);
    const sorted = order ? takeAlong(call, line, order, 0) : line;
    return searchIn(call, sorted, values, wanted, DTYPES.int64);
  },
});

/**
 * All of a tensor's elements in order, and if they are wanted the positions that they came from.
 * @type {(call: Call, x: Region, hasPositions?: boolean) => Region[]}
 */
function sortFlat(call, x, hasPositions = false) {
  const row = call.contiguous(x).reshape([1, x.length]);
  const types = hasPositions ? [x.type, DTYPES.int64] : [x.type];
  return call.compute(
    'sort',
    [row],
    types.map((type) => [[x.length], type]),
    (program, [values, positions]) => sortRows(program, row, false, { values, positions }),
  );
}

const isin = operator({
  arity: 2,
  options: ['invert'],
  varying: [0, 1],
  build(call, givenX, givenMembers) {
    const [x, members] = tensorsOf(call, { x: givenX, members: givenMembers });
    const found = searchIn(call, sortFlat(call, members)[0], x, 'FOUND', DTYPES.uint8);
    if (!checkFlag(call, 'invert')) return found;
    return call.map(apply('LogicalNot', found.type, found), found.type);
  },
});

exports.isin = isin;
exports.searchIn = searchIn;
exports.searchsorted = searchsorted;
exports.sortFlat = sortFlat;
