'use strict';

const { DTYPES, check, checkType } = require('../../internal');
const { checkScalar } = require('./arithmetic');
const { blocksFor, operate } = require('./call');
const { deliver } = require('./map');
const { checkShape } = require('./shapes');
const { cName, checkReal, widened } = require('./types');

const { checkChoice, typeError } = check;

/** @import { Call } from './call' */
/** @import { Tensor } from './tensor' */

const PRECISIONS = { float16: 11, bfloat16: 8, float32: 24, float64: 53 };
const OPTIONS = ['seed', 'type', 'device'];

/**
 * @param {Call} call
 * @param {unknown} shape
 * @param {{ isNormal: boolean, scale: number, shift: number }} distribution
 */
function draw(call, shape, { isNormal, scale, shift }) {
  const { seed, type: given, out } = call.options;
  if (typeof seed !== 'number' && typeof seed !== 'bigint')
    throw typeError('seed', 'an integer', seed);
  checkScalar(seed, DTYPES.uint64);
  const type = checkType(given ?? /** @type {any} */ (out)?.dtype ?? 'float32');
  const bits = checkChoice('type', (isNormal ? widened(type) : type).name, PRECISIONS);
  return deliver(call, call.target(checkShape(shape), type), [], ({ array, length }) =>
    call.launch('random', `draw<${cName(widened(type))}, ${cName(type)}>`, blocksFor(length / 2), [
      length,
      BigInt(seed),
      isNormal,
      bits,
      scale,
      shift,
      array,
    ]),
  );
}

/** @type {(shape: unknown, options: unknown) => Tensor} */
const uniform = (shape, options) =>
  operate(undefined, options, [...OPTIONS, 'low', 'high'], (call, { low = 0, high = 1 }) => {
    const shift = checkReal('low', low);
    return draw(call, shape, {
      isNormal: false,
      scale: checkReal('high', high, shift) - shift,
      shift,
    });
  });

/** @type {(shape: unknown, options: unknown) => Tensor} */
const normal = (shape, options) =>
  operate(
    undefined,
    options,
    [...OPTIONS, 'mean', 'deviation'],
    (call, { mean = 0, deviation = 1 }) =>
      draw(call, shape, {
        isNormal: true,
        scale: checkReal('deviation', deviation, 0),
        shift: checkReal('mean', mean),
      }),
  );

exports.normal = normal;
exports.uniform = uniform;
