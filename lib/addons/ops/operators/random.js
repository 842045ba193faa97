'use strict';

const { DTYPES, check, checkType } = require('../../../internal');
const { Varying } = require('../planning/expression');
const { operator } = require('../planning/operator');
const { blocksFor } = require('../planning/program');
const { Region } = require('../planning/region');
const { checkShape } = require('../shapes');
const { roundedTo, typeNames, widened, wordOf } = require('../types');
const { checkReal, checkScalar } = require('./checks');

const { checkChoice, typeError } = check;

/** @import { DType } from '../../../internal' */
/** @import { Call } from '../planning/call' */
/** @typedef {{ bits: number, scale: number, shift: number, stretch: number, least: number, high: number }} Distribution */

const PRECISIONS = { float16: 11, bfloat16: 8, float32: 24, float64: 53 };
const SEED = {
  type: DTYPES.uint64,
  convert: (/** @type {number | bigint} */ seed) => checkScalar(seed, DTYPES.uint64),
};

/** @type {(type: DType, value: number) => number} the least value of a float type that is no less */
function roundedUp(type, value) {
  const nearest = roundedTo(type, value);
  if (nearest >= value) return nearest;
  // The bits of floats of one sign are in the order of their magnitudes.
  const { element } = type;
  new (type.bytes === 2 ? DTYPES.uint16 : DTYPES.uint32).Stored(element.buffer)[0] +=
    value > 0 ? 1 : -1;
  return type.decodeOne(element[0]);
}

/** @type {(call: Call, type: DType) => Distribution} */
function uniformOver({ options: { low: givenLow = 0, high: givenHigh = 1 } }, type) {
  const low = checkReal('low', givenLow);
  const high = checkReal('high', givenHigh, low);
  const stretch = Number.isFinite(roundedTo(widened(type), high - low)) ? 1 : 2;
  const least = roundedUp(type, low);
  return {
    bits: checkChoice('type', type.name, PRECISIONS),
    scale: high / stretch - low / stretch,
    shift: low / stretch,
    stretch,
    // The range may hold no value of the type at all.
    least: least < high ? least : roundedTo(type, low),
    high: roundedUp(widened(type), high),
  };
}

/** @type {(call: Call, type: DType) => Distribution} */
const normalOver = ({ options: { mean = 0, deviation = 1 } }, type) => ({
  bits: checkChoice('type', widened(type).name, PRECISIONS),
  scale: checkReal('deviation', deviation, 0),
  shift: checkReal('mean', mean),
  stretch: 1,
  least: 0,
  high: 0,
});

/** @type {(options: string[], distributionOf: typeof uniformOver) => import('../planning/operator').Operator} */
const drawing = (options, distributionOf) =>
  operator({
    arity: 1,
    options: ['seed', 'type', 'device', ...options],
    varying: ['seed'],
    build(call, shape) {
      const { seed: given, type: chosen, out } = call.options;
      if (typeof given !== 'number' && typeof given !== 'bigint' && !(given instanceof Varying))
        throw typeError('seed', 'an integer', given);
      const seed = call.scalar(given, SEED);
      const type = checkType(chosen ?? (out instanceof Region ? out.type.name : 'float32'));
      checkChoice('type', type.name, PRECISIONS);
      const { bits, scale, shift, stretch, least, high } = distributionOf(call, type);
      const real = (/** @type {number} */ value) => wordOf(widened(type), value);
      return call.compute('random', [], [[checkShape(shape), type]], (program, [result]) =>
        program.launch(
          'random',
          `draw<${typeNames(type)}>`,
          { grid: blocksFor(result.length / 2) },
          [
            ...[result.length, seed, distributionOf === normalOver, bits, real(scale), real(shift)],
            ...[stretch, real(least), real(high), result],
          ],
        ),
      )[0];
    },
  });

exports.normal = drawing(['mean', 'deviation'], normalOver);
exports.uniform = drawing(['low', 'high'], uniformOver);
