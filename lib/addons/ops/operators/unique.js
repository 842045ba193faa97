'use strict';

// The different values of a tensor. It is sorted, and each value's first place there is marked.

const { DTYPES } = require('../../../internal');
const { apply } = require('../planning/expression');
const { operator } = require('../planning/operator');
const { staged } = require('../planning/staged');
const { widened } = require('../types');
const { checkTensor } = require('./checks');
const { INDEX_CHECKS } = require('./indexing');
const { countMarks, keepMarked, readTotal } = require('./masking');
const { scanAlong } = require('./rows');
const { addInto } = require('./scatter');
const { sortFlat } = require('./searching');

const { int64, uint8 } = DTYPES;

/** @import { Call } from '../planning/call' */
/** @import { Region } from '../planning/region' */
/** @typedef {import('./masking').Marks & { sorted: Region, order: Region, x: Region }} Groups */

/** @type {(line: Region) => Region[]} each element but the first, and the one before each */
const neighbours = (line) => [line.slice([[1]]), line.slice([[0, -1]])];

const markGroups = operator({
  arity: 2,
  build(call, x, hasOrder) {
    const [sorted, order] = sortFlat(call, checkTensor('x', x), hasOrder);
    const mask = call.trace.allocate(sorted.shape, uint8);
    call.fill(mask.slice([[0, 1]]), apply('Same', uint8, 1));
    call.fill(mask.slice([[1]]), apply('NotEqual', widened(x.type), ...neighbours(sorted)));
    return { sorted, mask, ends: countMarks(call, mask), ...(order && { order }) };
  },
});

/** @type {Record<string, (call: Call, groups: Groups) => Region>} */
const PARTS = {
  values: (call, groups) => keepMarked(call, groups, groups.sorted),
  indices: (call, groups) => keepMarked(call, groups, groups.order),
  inverseIndices(call, { mask, order, x }) {
    const ranks = scanAlong(call, mask, 0, int64);
    const scatter = { axis: 0, checks: INDEX_CHECKS };
    return addInto(call, call.full(-1, order.shape, int64), order, ranks, scatter).reshape(x.shape);
  },
  counts(call, groups) {
    const starts = keepMarked(call, groups);
    const counts = call.trace.allocate(starts.shape, int64);
    call.fill(counts.slice([[0, -1]]), apply('Subtract', int64, ...neighbours(starts)));
    call.fill(
      counts.slice([[-1]]),
      apply('Subtract', int64, groups.x.length, starts.slice([[-1]])),
    );
    return counts;
  },
};

const describeGroups = operator({
  arity: 3,
  build: (call, x, groups, /** @type {string[]} */ parts) =>
    Object.fromEntries(parts.map((part) => [part, PARTS[part](call, { ...groups, x })])),
});

/**
 * @param {string} name
 * @param {string[]} parts beside the values. With none, the result is just those
 */
const unique = (name, ...parts) =>
  staged(name, 1, [], function* ([x]) {
    const hasOrder = parts.some((part) => part !== 'counts');
    const groups = yield { run: markGroups, args: [x, hasOrder] };
    const total = yield* readTotal(groups.ends);
    const made = yield {
      run: describeGroups,
      args: [x, { ...groups, total }, ['values', ...parts]],
    };
    return parts.length > 0 ? made : made.values;
  });

exports.all = unique('uniqueAll', 'indices', 'inverseIndices', 'counts');
exports.counts = unique('uniqueCounts', 'counts');
exports.inverse = unique('uniqueInverse', 'inverseIndices');
exports.values = unique('uniqueValues');
