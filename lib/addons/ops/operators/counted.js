'use strict';

// The functions that take whole numbers from 0 on, whose values decide the size of the result.

const { DTYPES, check } = require('../../../internal');
const { same } = require('../planning/call');
const { apply } = require('../planning/expression');
const { operator } = require('../planning/operator');
const { staged } = require('../planning/staged');
const { checkAxis, show } = require('../shapes');
const { findOperand } = require('../tensor');
const { checkIntegers, checkTensor } = require('./checks');
const { takeAlong } = require('./indexing');
const { repeatAlong } = require('./joining');
const { scanAlong } = require('./rows');
const { countInto } = require('./scatter');
const { searchIn } = require('./searching');

const { checkInteger, rangeError, typeError } = check;
const { float64, int64 } = DTYPES;

/** @import { Call } from '../planning/call' */
/** @import { Region } from '../planning/region' */
/** @import { Stages } from '../planning/staged' */

/**
 * A pair: the least of some counts, and their greatest or their sum.
 * @type {(call: Call, counts: Region, fold: 'Extreme' | 'Sum') => Region}
 */
function extentOf(call, counts, fold) {
  const pair = call.full(0, [2], float64);
  const axes = [...counts.shape.keys()];
  if (counts.length === 0) return pair;
  const least = call.reduce(same(counts), { axes, fold: 'Extreme', isMax: false }, float64);
  const most =
    fold === 'Sum'
      ? call.reduce(apply('Same', float64, counts), { axes }, float64)
      : call.reduce(same(counts), { axes, fold, isMax: true }, float64);
  [least, most].forEach((each, i) => call.fill(pair.slice([i]), same(each.reshape([]))));
  return pair;
}

/** @type {(name: string, pair: any) => Stages} gives the second of the pair */
function* readExtent(name, pair) {
  const [least, most] = yield { read: pair };
  if (least < 0) throw rangeError(`Each element of ${name}`, '0 or more', least);
  return most;
}

const measureBins = operator({
  arity: 1,
  build: (call, x) => extentOf(call, checkIntegers('x', x), 'Extreme'),
});

const bincount = staged(
  'bincount',
  1,
  ['weights', 'minLength', 'length'],
  function* ([x], options) {
    const { weights, minLength = 0 } = options;
    let { length } = options;
    if (weights !== undefined && !findOperand(weights))
      throw typeError('weights', 'a Tensor or a CUDAArray', weights);
    if (length === undefined) {
      const least = checkInteger('minLength', minLength);
      const most = yield* readExtent('x', yield { run: measureBins, args: [x] });
      length = Math.max(x.length > 0 ? most + 1 : 0, least);
    } else if (options.minLength !== undefined) {
      throw new TypeError('minLength cannot go with length');
    }
    return yield { run: countInto, args: [x, length], options: { weights } };
  },
);

/**
 * What is repeated, and along which axis.
 * @type {(call: Call, x: unknown) => [Region, number]}
 */
function repeatedOf(call, given) {
  const [x, { axis }] = [checkTensor('x', given), call.options];
  return axis === undefined ? [call.reshape(x, [x.length]), 0] : [x, checkAxis(axis, x.shape)];
}

/** @type {(given: unknown, size: number) => Region} */
function checkRepeats(given, size) {
  const repeats = checkIntegers('repeats', given);
  if (repeats.shape.length <= 1 && [1, size].includes(repeats.length))
    return repeats.broadcastTo([size]);
  throw new RangeError(`repeats must have one count, or ${size}, but is ${show(repeats.shape)}`);
}

const measureRepeats = operator({
  arity: 2,
  options: ['axis'],
  build(call, given, repeats) {
    const [x, axis] = repeatedOf(call, given);
    return extentOf(call, checkRepeats(repeats, x.shape[axis]), 'Sum');
  },
});

const repeatSlices = operator({
  arity: 3,
  options: ['axis'],
  build(call, given, repeats, total) {
    const [x, axis] = repeatedOf(call, given);
    if (total === undefined)
      return repeatAlong(call, x, axis, checkInteger('repeats', repeats), true);
    const ends = scanAlong(call, checkRepeats(repeats, x.shape[axis]), 0, int64);
    const places = call.copy(call.positions(checkInteger('The sum of repeats', total)));
    return takeAlong(call, x, searchIn(call, ends, places, 'RIGHT', int64), axis);
  },
});

const repeat = staged('repeat', 2, ['axis'], function* ([x, repeats], { axis }) {
  const options = { axis };
  const total =
    typeof repeats === 'number'
      ? undefined
      : yield* readExtent('repeats', yield { run: measureRepeats, args: [x, repeats], options });
  return yield { run: repeatSlices, args: [x, repeats, total], options };
});

exports.bincount = bincount;
exports.repeat = repeat;
