'use strict';

const { AttentionNode } = require('../nodes/attention');
const { operator } = require('../planning/operator');
const { broadcastShape, checkShape, show } = require('../shapes');
const { checkFlag, checkFloats, checkReal, checkSameType, checkTensor } = require('./checks');

/** @import { Region } from '../planning/region' */
/** @import { Shape } from '../shapes' */

/** A block keeps a row of results for each of its teams in shared memory. */
const MAX_HEAD_SIZE = 512;

/**
 * @param {Region[]} tensors the queries, keys and values
 * @returns {{ leading: Shape, groups: number }} the result's leading axes, and how many heads k has
 */
function checkShapes(tensors) {
  const [q, k, v] = tensors.map(({ shape }) => shape);
  const problem = (/** @type {string} */ rule) =>
    `${rule}, but q, k and v are ${[q, k, v].map(show).join(', ')}`;
  if (Math.min(q.length, k.length, v.length) < 2 || q.at(-1) !== k.at(-1) || k.at(-2) !== v.at(-2))
    throw new RangeError(
      problem('q must be […, queries, size], k […, keys, size] and v […, keys, any size]'),
    );
  if (Math.max(...[q, v].map((shape) => Number(shape.at(-1)))) > MAX_HEAD_SIZE)
    throw new RangeError(problem(`A head's size must be at most ${MAX_HEAD_SIZE}`));
  try {
    const shared = broadcastShape([k.slice(0, -2), v.slice(0, -2)]);
    const [heads, groups] = [q.at(-3) ?? 1, shared.at(-1) ?? 1];
    const isGrouped = heads > groups && heads % groups === 0 && shared.length > 0;
    return {
      leading: broadcastShape([q.slice(0, -2), isGrouped ? shared.with(-1, heads) : shared]),
      groups,
    };
  } catch (cause) {
    const rule =
      "The leading axes must broadcast together, though q's heads may be a multiple of k's";
    throw new RangeError(problem(rule), { cause });
  }
}

/** @type {(given: unknown, scores: Shape) => Region} */
function checkMask(given, scores) {
  const mask = checkTensor('mask', given);
  if (mask.type.bytes > 1 && !mask.type.isFloat)
    throw new TypeError(
      `mask must hold bytes, as comparisons give, or floats to add, but is ${mask}`,
    );
  const fits = (/** @type {number} */ size, /** @type {number} */ axis) =>
    size === 1 || size === scores.at(axis - mask.shape.length);
  if (mask.shape.length <= scores.length && mask.shape.every(fits)) return mask.broadcastTo(scores);
  throw new RangeError(
    `mask must broadcast to the scores' shape ${show(scores)}, but is ${show(mask.shape)}`,
  );
}

exports.attention = operator({
  arity: 3,
  options: ['mask', 'causal', 'scale'],
  build(call, ...given) {
    const tensors = ['q', 'k', 'v'].map((name, i) => checkFloats(name, given[i]));
    checkSameType(tensors);
    const { leading, groups } = checkShapes(tensors);
    const [q, k, v] = tensors.map((x) =>
      x.shape.at(-1) === 1 || x.strides.at(-1) === 1 ? x : call.copy(x),
    );
    const [[queries, size], [keys, valueSize]] = [q.shape.slice(-2), v.shape.slice(-2)];
    const { mask, scale = 1 / Math.sqrt(Math.max(size, 1)) } = call.options;
    const options = { causal: checkFlag(call, 'causal'), scale: checkReal('scale', scale) };
    const result = call.trace.allocate(checkShape([...leading, queries, valueSize]), q.type);

    // The heads become two axes, so that those of one group share their keys as any broadcast does.
    const split = [...leading.slice(0, -1), groups, (leading.at(-1) ?? 1) / Math.max(groups, 1)];
    /** @type {(x: Region) => Region} */
    const byHead = (x) =>
      x.broadcastTo([...leading, ...x.shape.slice(-2)]).reshape([...split, ...x.shape.slice(-2)]);
    /** @type {(x: Region) => Region} */
    const byGroup = (x) =>
      x.withAxis(x.shape.length - 2).broadcastTo([...split, ...x.shape.slice(-2)]);
    const masks = mask === undefined ? [] : [checkMask(mask, [...leading, queries, keys])];
    if (result.length > 0)
      call.trace.add(
        new AttentionNode(
          [byHead(q), byGroup(k), byGroup(v), ...masks.map(byHead)],
          byHead(result),
          options,
        ),
      );
    return result;
  },
});
