'use strict';

// The frequencies of a transform's results, and their order. None of this needs cuFFT.

const { DTYPES, check, checkType } = require('../../../internal');
const { halfOf } = require('../libraries/cufft');
const { same } = require('../planning/call');
const { operator } = require('../planning/operator');
const { blocksFor } = require('../planning/program');
const { Region } = require('../planning/region');
const { checkAxes } = require('../shapes');
const { cName, wordOf } = require('../types');
const { checkReal, checkTensor } = require('./checks');
const { MAX_SIZE } = require('./transforms');

const { checkChoice, checkInteger, rangeError } = check;

const TYPES = { float32: DTYPES.float32, float64: DTYPES.float64 };

/** @param {boolean} isReal */
const frequencies = (isReal) =>
  operator({
    arity: 1,
    options: ['d', 'type', 'device'],
    build(call, given) {
      const [n, { d = 1, type: chosen, out }] = [
        checkInteger('n', given, 1, MAX_SIZE),
        call.options,
      ];
      const spacing = checkReal('d', d);
      if (spacing === 0) throw rangeError('d', 'other than 0', d);
      const otherwise = out instanceof Region ? out.type.name : 'float32';
      const type = checkChoice('type', checkType(chosen ?? otherwise).name, TYPES);
      const [count, firstNegative] = isReal ? [halfOf(n), n] : [n, Math.ceil(n / 2)];
      const step = wordOf(DTYPES.float64, 1 / (n * spacing));
      return call.compute('frequencies', [], [[[count], type]], (program, [result]) => {
        const args = [count, firstNegative, step, result];
        program.launch('fft', `frequencies<${cName(type)}>`, { grid: blocksFor(count) }, args);
      })[0];
    },
  });

/** @param {(half: number) => number} round how far an axis of an odd length moves */
const shifting = (round) =>
  operator({
    arity: 1,
    options: ['axes'],
    build(call, given) {
      const [x, { axes: chosen }] = [checkTensor('x', given), call.options];
      const axes = chosen === undefined ? [...x.shape.keys()] : checkAxes(chosen, x.shape);
      const out = call.trace.allocate(x.shape, x.type);
      /** @type {(from: Region, to: Region, axes: number[]) => void} swaps two parts along each axis */
      function move(from, to, [axis, ...rest]) {
        if (axis === undefined) return void call.fill(to, same(from));
        const [length, by] = [x.shape[axis], round(x.shape[axis] / 2)];
        /** @type {(region: Region, ...range: number[]) => Region} */
        const part = (region, ...range) => region.slice([...Array(axis).fill(null), range]);
        move(part(from, 0, length - by), part(to, by, length), rest);
        move(part(from, length - by, length), part(to, 0, by), rest);
      }
      move(x, out, axes);
      return out;
    },
  });

exports.fftfreq = frequencies(false);
exports.fftshift = shifting(Math.floor);
exports.ifftshift = shifting(Math.ceil);
exports.rfftfreq = frequencies(true);
